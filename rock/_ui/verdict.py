"""The verdict on a result, with its figures one click away."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rock._analysis.verdict import GAP_HELP, Verdict, verdict
from rock._base.wording import rounded
from rock._solution.contingency import cluster_label
from rock._solution.solution import Solution
from rock._solution.wording import warnings_of
from rock._study.study import id_of
from rock._ui.progress import attempt
from rock._ui.text import literal

_ICONS = {
    "separate": ":green[:material/bubble_chart:]",
    "continuum": ":blue[:material/gradient:]",
}


def show_verdict(
    solution: Solution,
    key: str,
    *,
    subject: str = "",
    more: Sequence[str] = (),
    top: DeltaGenerator | None = None,
) -> None:
    """`more` are further sentences of evidence. The caller shows `run.warnings`, so they are left out.

    A verdict against the clusters goes to `top`, if that is given, so that it is read before them.
    """
    found = attempt(f"verdict-{key}", id_of(solution), partial(verdict, solution))
    if found is None:
        return
    headline = f"{subject}**{found.heading}.** {literal(found.meaning)}"
    if found.kind == "none":
        (top or st).warning(headline, icon=":material/warning:")
    else:
        st.markdown(f"{_ICONS[found.kind]} {headline}")
    if cautions := [caution for caution in found.cautions if caution not in warnings_of(solution)]:
        st.warning(literal(" ".join(cautions)), icon=":material/warning:")
    with st.expander("The figures behind this"):
        st.markdown(literal(" ".join([*found.figures, *more])))
        if len(found.gaps):
            _gap_table(found, [cluster_label(n, solution.given_names) for n in range(solution.n_clusters)])


def _gap_table(found: Verdict, names: Sequence[str]) -> None:
    gaps = found.gaps
    table = pd.DataFrame(
        {
            "Between": [names[number] for number in gaps["first"]],
            "And": [names[number] for number in gaps["second"]],
            "Gap": gaps["gap"].map({True: "yes", False: "no"}),
            "Density between": rounded(100 * gaps["valley"]),
        }
    )
    bar = st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100)
    st.dataframe(table, hide_index=True, column_config={"Density between": bar})
    st.caption(GAP_HELP)
