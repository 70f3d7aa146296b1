"""The sections of the Compare page."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from rock._analysis.choices import Choices
from rock._analysis.paper import EXPERIMENTS
from rock._analysis.run import Run
from rock._ui import results, state
from rock._ui.count_table import count_table


def side_by_side(runs: Mapping[str, Run]) -> None:
    for column, (kind, run) in zip(st.columns(len(runs), border=True), runs.items(), strict=True):
        with column, st.container(key=f"result-{kind}"):
            results.summary(run)
            results.purity_table(run.scores)
            if st.button(
                "Describe and export these clusters",
                key=f"explain-{kind}",
                type="tertiary",
                icon=":material/arrow_forward:",
            ):
                state.explain(kind)
    if note := runs[state.ROCK].sample_note:
        st.caption(f":material/casino: {note}")


def published_figures() -> None:
    """Shown while the data and settings are those of one of the paper's experiments."""
    now = state.session()
    experiment = EXPERIMENTS.get(now.source.bundled or "")
    if not experiment or now.choices != Choices.starting_from(experiment.parameters):
        return
    with st.expander("These are the paper's settings. Its figures, and where ours differ", expanded=True):
        st.markdown(experiment.differences)
        for column, published in zip(
            st.columns(2, gap="medium"), (experiment.rock, experiment.baseline), strict=True
        ):
            with column:
                table: pd.DataFrame = published.table()
                if len(table):
                    count_table(table)
                st.caption(published.source)
