"""The section that labels rows by an uploaded model. New rows for the open result are a wave."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from rock._base.errors import RockError
from rock._base.messages import unnamed, worded
from rock._base.wording import counted, rounded
from rock._data.dataset import Dataset
from rock._data.purchases import MixedCurrencies
from rock._export.rows import count_formulas, csv_bytes, guard_note, renaming_notes
from rock._io import read
from rock._model.agreement import Agreement, with_all_columns, with_columns_at_hand
from rock._model.file import parse_model
from rock._model.labelling import Findings, label_rows, notes_beside
from rock._model.model import Model
from rock._solution.contingency import OUTLIERS
from rock._ui import downloads, state
from rock._ui.progress import attempt
from rock._ui.sales import rates_form
from rock._ui.text import literal
from rock._ui.widgets import uploader


@dataclass(frozen=True)
class _Upload:
    name: str
    content: bytes
    digest: str


@dataclass(frozen=True)
class _Labelled:
    rows: Dataset
    labels: np.ndarray
    findings: Findings
    agreement: Agreement
    formulas: int


def label_by_model() -> None:
    """Upload a model and rows; see the counts and what is new; download the labelled rows."""
    if (
        model_file := _upload("A model saved earlier, to label rows without its study", "label-model")
    ) is None:
        return
    try:
        model = parse_model(model_file.content)
    except RockError as error:
        st.error(literal(error), icon=":material/error:")
        return
    if (rows_file := _upload("New rows", "label-rows")) is None:
        st.caption(f"The model has {counted(len(model.names), 'cluster')}. Now choose the rows to label.")
        return
    lookup = None if model.settings.item_groups is None else _upload("A newer file of items", "label-items")
    kept = state.visit().labelling
    rates_key = f"rates of {rows_file.digest}"
    rates = kept.get(rates_key)
    request = (model_file.digest, rows_file.digest, lookup and lookup.digest, rates)
    answered, done = kept.get("labelled rows", (None, None))
    if done is None or answered != request:
        done = attempt("label", request, partial(_label, model, rows_file, lookup, rates))
        kept["labelled rows"] = request, done
    if isinstance(done, MixedCurrencies):
        st.warning(literal(worded(done, unnamed)), icon=":material/warning:")
        rates_form(done.currencies, "label-rates", partial(_keep, rates_key), model.settings.rates)
    elif done is not None:
        with st.container(key="label-result"):
            _show(model, done, rows_file.name)


def _keep(key: str, value: object) -> None:
    state.visit().labelling[key] = value


def show_agreement(model: Model) -> None:
    """How far the model can be trusted with new rows. It stands beside the download too."""
    _say(with_all_columns(model, "this result's"))


def _say(agreement: Agreement) -> None:
    if agreement.is_low:
        st.warning(literal(agreement.note), icon=":material/warning:")
    elif agreement.note:
        st.caption(literal(agreement.note))


def _upload(label: str, key: str) -> _Upload | None:
    """The file is kept with the open study, so it outlasts a visit to another page."""
    kept = state.visit().labelling

    def keep(name: str, content: bytes) -> None:
        kept[key] = _Upload(name, content, hashlib.sha256(content).hexdigest())

    uploader(label, key, keep)
    if upload := kept.get(key):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"In use: {literal(upload.name)}", width="content")
            st.button(
                "Remove", key=f"{key}-remove", type="tertiary", on_click=state.held(kept.pop, key, None)
            )
    return upload


def _label(
    model: Model, file: _Upload, lookup: _Upload | None, rates: dict[str, float] | None
) -> _Labelled | MixedCurrencies:
    settings = model.settings.changed(rates=rates) if rates else model.settings
    try:
        rows = read(file.content, settings, name=file.name, items=lookup.content if lookup else None)
    except MixedCurrencies as question:
        return question
    labels, findings = label_rows(model, rows)
    agreement = with_columns_at_hand(model, findings, "the uploaded model's")
    return _Labelled(rows, labels, findings, agreement, count_formulas(rows, labels, model.names))


def _show(model: Model, done: _Labelled, file_name: str) -> None:
    findings = done.findings
    outliers = counted(findings.contingency.outliers, "outlier")
    st.markdown(f"Labelled **{counted(len(done.rows), done.rows.row_noun)}**, with {outliers}.")
    for warning in findings.warnings(model):
        st.warning(literal(worded(warning, unnamed)), icon=":material/warning:")
    _say(done.agreement)
    share = f"Share, {word}" if (word := findings.share_word(model)) else "Share"
    sizes = np.append(findings.contingency.sizes, findings.contingency.outliers)
    counts = {"Cluster": [*range(len(model.names)), -1], "Rows": sizes, "Name": [*model.names, OUTLIERS]}
    st.dataframe(
        pd.DataFrame({**counts, share: rounded(100 * findings.contingency.shares)}),
        hide_index=True,
        column_config={
            "Cluster": st.column_config.NumberColumn(width=70),
            "Rows": st.column_config.NumberColumn(format="localized", width=70),
            share: st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100),
        },
    )
    raw = False
    if done.formulas:
        raw = st.toggle("Leave cells as typed", key="label-raw")
        st.caption(
            "Cells that look like formulas may run in a spreadsheet." if raw else guard_note(done.formulas)
        )
    downloads.button(
        "Download the new rows with clusters",
        partial(csv_bytes, done.rows, done.labels, model.names, raw=raw),
        f"{PurePath(file_name).stem}-labelled.csv",
        type="primary",
    )
    for note in [*notes_beside(model, done.rows.notes), *renaming_notes(done.rows)]:
        st.caption(literal(note))
