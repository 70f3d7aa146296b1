"""A table of counts by cluster. It is HTML, so that names stay literal and clusters keep their colours."""

import html

import pandas as pd
import streamlit as st

from rock._analysis import class_tables
from rock._base.bidi import isolated
from rock._base.wording import percent
from rock._plots.style import GREY, PLAIN, Legend, faded

_MOST_LINES = 300
_DEEPEST_SHADE = 0.35


def count_table(
    counts: pd.DataFrame, *, totals: bool = True, shares: pd.DataFrame | None = None, legend: Legend = PLAIN
) -> None:
    """`counts` has a line for each cluster number. With `totals`, cells are shaded by their share of it.

    Under weights `shares` has the same cells, and each is shown with its unweighted count.
    """
    order = legend.arranged(counts.index)
    rows, amounts = (
        class_tables.with_totals(
            table.loc[order].groupby(lambda number: min(number, _MOST_LINES), sort=False).sum(),
            by_class=totals,
        )
        for table in (counts, counts if shares is None else shares)
    )
    smaller = f"{(counts.index >= _MOST_LINES).sum():,} smaller clusters"
    lines = []
    for number, line, within in zip(
        rows.index, rows.to_numpy(), class_tables.shares_within(amounts), strict=True
    ):
        texts = [
            f"{count:,}" if shares is None else f"{percent(share)} <small>({count:,})</small>"
            for count, share in zip(line, within, strict=True)
        ]
        if number == class_tables.TOTAL:
            lines.append(
                f'<tr class="total"><th>{number}</th>{"".join(f"<td>{text}</td>" for text in texts)}</tr>'
            )
            continue
        name, colour = (
            (smaller, GREY) if number == _MOST_LINES else (legend.name(number), legend.colour(number))
        )
        cells = [
            f'<td style="background:{faded(colour, _DEEPEST_SHADE * share)}">{text}</td>'
            if count
            else '<td class="none">0</td>'
            for text, count, share in zip(texts[:-1], line, within, strict=False)
        ]
        last = f'<td class="total">{texts[-1]}</td>' if totals else f"<td>{texts[-1]}</td>"
        heading = f'<th><span style="color:{colour}">■</span> {html.escape(name)}</th>'
        lines.append(f"<tr>{heading}{''.join(cells)}{last}</tr>")
    titles = rows.columns if totals or shares is None else ["Weighted share (rows)"]
    head = "".join(f"<th>{html.escape(isolated(str(title)))}</th>" for title in ["", *titles])
    body = "".join(lines)
    st.html(
        f'<div class="rock-table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )
    if shares is not None and totals:
        st.caption(class_tables.WEIGHTED_CELLS)
