"""The typing tool's section: how many questions, how well they do, and the download."""

from functools import partial

import pandas as pd
import streamlit as st

from rock._analysis.typing_tool import TypingTool, check_typable, typing_tool
from rock._base.wording import counted, percent, rounded
from rock._export.files import typing_tool_bytes
from rock._plots.typing_tool import agreement_curve
from rock._ui.clusters_page.view import View
from rock._ui.clusters_page.widgets import offer, refusal_of
from rock._ui.widgets import chart


def draw(view: View) -> None:
    solution = view.solution
    if refusal := refusal_of(partial(check_typable, solution)):
        st.caption(refusal)
        return
    if (tool := view.compute("typing-tool", partial(typing_tool, solution))) is None:
        return
    left, right = st.columns(2, gap="large")
    with left:
        key, most = f"questions-{view.key}-{solution.dataset.digest[:8]}", len(tool.curve)
        if most > 1:
            tool = typing_tool(
                solution,
                st.slider("Questions to ask", 1, most, len(tool.asked), key=key, persist_state="session"),
            )
        chart(agreement_curve(tool), "typing-curve")
        asked = counted(len(tool.asked), "question")
        st.caption(
            f"With {asked}, {percent(tool.agreement)} of people get their own cluster. That is measured on "
            "rows which had no part in choosing the questions."
        )
        offer(
            view,
            "Typing tool",
            "typing-tool.xlsx",
            partial(typing_tool_bytes, solution, len(tool.asked)),
            width="content",
        )
    with right:
        _tables(tool, view.names)


def _tables(tool: TypingTool, names: list[str]) -> None:
    rates = pd.DataFrame(
        {"Cluster": names, "Hit rate": rounded(100 * tool.hit_rates), "Rows": tool.tested_rows}
    )
    bar = st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100, width=110)
    narrow = {
        "Cluster": st.column_config.TextColumn(width=250),
        "Rows": st.column_config.NumberColumn(width=55),
    }
    st.dataframe(rates, hide_index=True, column_config={"Hit rate": bar, **narrow})
    questions = pd.DataFrame({"Questions": [question.wording for question in tool.asked]})
    st.dataframe(questions, hide_index=True, height="content")
