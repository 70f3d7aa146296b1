"""The verdict on a result, with its figures one click away."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from rock._analysis.artefacts import SKIPPING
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


def show_verdict(solution: Solution, key: str, *, subject: str = "", more: Sequence[str] = ()) -> None:
    """`more` are further sentences of evidence. The caller shows `run.warnings`, so they are left out."""
    found = attempt(
        f"verdict-{key}", id_of(solution), partial(verdict, solution), title="Finding the verdict"
    )
    if found is None:
        return
    cautions = [caution for caution in found.cautions if caution not in warnings_of(solution)]
    if SKIPPING in found.artefacts.values():
        cautions.append("“Who is in”, on the Data page, can leave out those who skipped.")
    text = f"{subject}**{found.heading}.** {literal(' '.join([found.meaning, *cautions]))}"
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        if found.kind == "none":
            st.warning(text, icon=":material/warning:")
        else:
            st.markdown(f"{_ICONS[found.kind]} {text}", width="stretch")
        with st.popover("Evidence", type="tertiary"):
            st.markdown(literal(" ".join([*found.figures, *more])))
            if len(found.gaps):
                names = [cluster_label(number, solution.given_names) for number in range(solution.n_clusters)]
                _gap_table(found, names)


def _gap_table(found: Verdict, names: Sequence[str]) -> None:
    gaps = found.gaps
    table = pd.DataFrame(
        {
            "One cluster": [names[number] for number in gaps["first"]],
            "The other": [names[number] for number in gaps["second"]],
            "Gap": gaps["gap"].map({True: "yes", False: "no"}),
            "Density between": rounded(100 * gaps["valley"]),
        }
    )
    bar = st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100)
    st.dataframe(table, hide_index=True, column_config={"Density between": bar})
    st.caption(GAP_HELP)
