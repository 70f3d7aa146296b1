"""The report, the slides and the data; and a level down, the typing tool, the model and code."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rock._analysis.by_k import why_this_k
from rock._analysis.naming import names_of
from rock._base.errors import RockError
from rock._export import files, recipes, rows
from rock._export.report import report_html
from rock._export.slides import slides_bytes
from rock._export.workbook import check_fits
from rock._model.file import model_bytes, model_of
from rock._solution.fitting import is_repeatable
from rock._study.study import id_of
from rock._ui import downloads, results, state
from rock._ui.clusters_page import typing_tool
from rock._ui.clusters_page.view import View
from rock._ui.clusters_page.widgets import offer, refusal_of
from rock._ui.labelling import label_new_rows, show_agreement
from rock._ui.text import literal


def draw(view: View) -> None:
    if not state.is_current(view.solution):
        st.caption("An old result cannot be handed over. Change k or the settings until a run succeeds.")
        return
    report, slides, data = st.columns(3, border=True)
    with data:
        _data(view)
    folds: dict[str, Callable[[View], None]] = {
        "Typing tool: a few questions that put a new person in a cluster": typing_tool.draw,
        "Saved model: label new rows later": _model,
        "Repeat this result in Python or on the command line": _code,
    }
    for (label, fill), key in zip(folds.items(), ("typing-fold", "label-fold", "code-fold"), strict=True):
        if (fold := st.expander(label, key=key, on_change="rerun")).open:
            with fold:
                fill(view)
    _documents(view, report, slides)


def _documents(view: View, report: DeltaGenerator, slides: DeltaGenerator) -> None:
    """Both defend k. That takes longest, so it is done here, where its progress shows."""
    solution = view.solution
    with report:
        found = results.second_opinions(solution)
        waiting = view.compute("why-this-k", partial(why_this_k, solution)) is None or found is None
        opinions = found or []
        offer(
            view,
            "Report",
            "report.html",
            partial(report_html, solution, opinions),
            type="primary",
            disabled=waiting,
        )
        st.caption("For readers: the verdict, each cluster and every question. It opens offline and prints.")
    with slides:
        offer(
            view,
            "Slides",
            "slides.pptx",
            partial(slides_bytes, solution, opinions),
            type="primary",
            disabled=waiting,
        )
        st.caption(
            "For a meeting: sizes, each cluster, who they are and why this k. Edit them in PowerPoint."
        )


def _data(view: View) -> None:
    solution, dataset = view.solution, view.solution.dataset
    main, about, others = st.container(), st.container(), st.container(horizontal=True, gap="small")
    chances = solution.has_probabilities and st.toggle(
        "Add probabilities", key="probabilities", persist_state="session"
    )
    raw = False
    if formulas := rows.count_formulas(dataset, solution.labels, names_of(solution)):
        st.caption(rows.guard_note(formulas))
        raw = st.toggle("Leave cells as typed", key="raw-csv", persist_state="session")
    refusal = refusal_of(partial(check_fits, dataset, solution.n_clusters if chances else 0))
    said = " ".join(["Your rows with their clusters, and the profile table.", *rows.renaming_notes(dataset)])
    about.caption(refusal or literal(said))

    def offer_rows(label: str, form: str, **options: Any) -> None:
        make = partial(files.rows_bytes, solution, form, probabilities=chances, raw=raw)
        offer(view, label, f"clusters{form}", make, **options)

    with main:
        offer_rows("Excel workbook", files.WORKBOOK, type="primary", disabled=bool(refusal))
    with others:
        offer_rows("Rows as CSV", files.CSV, type="tertiary")
        offer_rows("SPSS file", files.SPSS, type="tertiary")


def _model(view: View) -> None:
    refusal = refusal_of(view.solution.clustering.rule.check_storable)
    offer(
        view,
        "Saved model",
        "model.json",
        partial(model_bytes, view.solution),
        disabled=bool(refusal),
        width="content",
    )
    st.caption(refusal or "It puts new rows in these clusters, here or on the command line.")
    model = None if refusal else view.compute("model", partial(model_of, view.solution))
    if model:
        show_agreement(model)
    label_new_rows(model, repr((id_of(view.solution), view.key, view.names)))


def _code(view: View) -> None:
    st.caption(
        "Both give exactly these clusters. Run them in the folder that holds the data."
        if is_repeatable(view.solution)
        else "An earlier release found these clusters, and this code may now give others. "
        "The study and its saved model keep them."
    )
    for language, write in (("python", recipes.python_recipe), ("bash", recipes.command_recipe)):
        try:
            with st.spinner("Checking how the file must be read"):
                recipe = write(view.solution, state.session().source.bundled)
        except RockError as error:
            st.caption(literal(str(error)))
            continue
        with st.container(key=f"recipe-{language}", gap="xsmall"):
            st.code(recipe.code, language, wrap_lines=True)
            with st.container(horizontal=True):
                for name, content in recipe.files.items():
                    downloads.button(
                        literal(f"It needs {name}"),
                        partial(bytes, content),
                        name,
                        key=f"{language}-needs-{name}",
                        type="tertiary",
                    )
