"""The report, the slides and the data; and a level down, the typing tool, the model and code."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from rock._analysis.naming import names_of
from rock._analysis.pooling import for_others
from rock._analysis.short_labels import briefs
from rock._base.errors import RockError
from rock._base.wording import shortened
from rock._export import files, recipes, rows
from rock._export.deck import check_template
from rock._export.describing import candidates, describing, fitting
from rock._export.story import default_title
from rock._export.workbook import check_fits
from rock._model.file import model_bytes, model_of
from rock._solution.fitting import is_repeatable
from rock._solution.solution import Solution
from rock._study import actions
from rock._ui import downloads, messages, state
from rock._ui.clusters_page import typing_tool, waves
from rock._ui.clusters_page.view import View
from rock._ui.clusters_page.widgets import offer, refusal_of
from rock._ui.labelling import label_by_model, show_agreement
from rock._ui.text import literal
from rock._ui.widgets import bound, uploader


def draw(view: View) -> None:
    if not state.is_current(view.solution):
        st.caption("An old result cannot be handed over. Change k or the settings until a run succeeds.")
        return
    _title(view)
    report, slides, data = st.columns(3, border=True)
    document = partial(_document, view.solution)
    with report:
        offer(view, "Report", "report.html", partial(document, files.report_bytes), type="primary")
        st.caption("For readers: the story, and then every question. It opens offline and prints.")
    with slides:
        offer(view, "Slides", "slides.pptx", partial(document, files.slides_bytes), type="primary")
        st.caption("For a meeting: the same story, with charts that you can edit in PowerPoint.")
    with data:
        _data(view)
    _columns_and_template(view)
    folds: dict[str, Callable[[View], None]] = {
        "New waves or markets: label new rows, and see what has changed": waves.draw,
        "Typing tool: a few questions that put a new person in a cluster": typing_tool.draw,
        "Saved model: label new rows later": _model,
        "Repeat this result in Python or on the command line": _code,
    }
    keys = ("waves-fold", "typing-fold", "label-fold", "code-fold")
    for (label, fill), key in zip(folds.items(), keys, strict=True):
        if (fold := st.expander(label, key=key, on_change="rerun")).open:
            with fold:
                fill(view)


def _document(solution: Solution, write: Callable[..., bytes]) -> bytes:
    """From the study as it then is: the click that asks for it may be the one that leaves the title's box."""
    study = state.study()
    opinions = study.second_opinions(solution, partial(state.visit().cache.solution, study))
    return write(solution, fitting(study.brief, solution), opinions)


def _title(view: View) -> None:
    bound(
        st.text_input,
        "Title of the report and the slides",
        "brief-title",
        state.study().brief.title,
        lambda title: state.dispatch("the title", actions.set_brief, title=title.strip()),
        placeholder=default_title(view.solution),
    )


def _columns_and_template(view: View) -> None:
    brief, columns = fitting(state.study().brief, view.solution), candidates(for_others(view.solution))
    words, design = st.columns((2, 1), gap="medium")
    with words:
        if columns:
            titles = dict(zip(columns, briefs((one.title for one in columns.values()), 70), strict=True))
            bound(
                st.multiselect,
                "Who they are: the columns that describe the clusters, in order",
                "brief-columns",
                [one.attribute.name for one in describing(for_others(view.solution), brief.describe_by)],
                lambda names: state.dispatch("the columns", actions.set_brief, describe_by=tuple(names)),
                options=list(columns),
                format_func=titles.get,
                help="Empty the list to go back to the proposal, which has the demographics first.",
            )
    with design:
        uploader("PowerPoint template (.pptx or .potx)", "brief-template", _use_template)
        if brief.template:
            drop = partial(
                state.dispatch, "removing the template", actions.set_brief, template=b"", template_name=""
            )
            name = literal(shortened(brief.template_name, 40))
            st.button(
                f"Remove {name}", "brief-no-template", on_click=drop, type="tertiary", icon=":material/close:"
            )


@messages.reporting
def _use_template(name: str, content: bytes) -> None:
    check_template(content)
    state.dispatch("the template", actions.set_brief, template=content, template_name=name)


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
    st.caption(refusal or "It puts new rows in these clusters, in a program or on the command line.")
    model = None if refusal else view.compute("model", partial(model_of, view.solution))
    if model:
        show_agreement(model)
    label_by_model()


def _code(view: View) -> None:
    st.caption(
        "Both give exactly these clusters. Run them in the folder that holds the data."
        if is_repeatable(view.solution)
        else "An earlier release found these clusters, and this code may now give others. "
        "The study and its saved model keep them."
    )
    for language, write in (("python", recipes.python_recipe), ("bash", recipes.command_recipe)):
        try:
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
