"""Classes from a second file, joined to the rows by name."""

import pandas as pd

from rock._base.errors import RockError
from rock._base.messages import unnamed, worded
from rock._base.wording import named, quoted
from rock._data.notes import Note
from rock._data.settings import Reference, Settings
from rock._data.spelling import folded, respelled, usual_spellings
from rock._io import formats
from rock._io.infer.tidying import tidy
from rock._io.lines import Lines
from rock._io.names import column_named

_JUDGED_COLUMNS = 50


def joined_classes(
    data: bytes, row_names: pd.Index, column: Reference | None, settings: Settings, notes: list[Note]
) -> pd.Series:
    """The class of each row. The names are in whichever column holds most of them."""
    try:
        own = Settings(layout="table", missing=settings.missing)
        lines, _ = tidy(parsed := formats.parse(data, own), own, [])
        wanted = [folded(name, keep_case=True) for name in row_names]
        key = _name_column(lines, wanted)
        if column is None and parsed.names is None and {*map(folded, lines.names)} & {*map(folded, wanted)}:
            lines, _ = tidy(parsed, own.changed(header=False), [])
            key = _name_column(lines, wanted)
        name = _class_column(lines, key) if column is None else column_named(column, lines.names)
        classes = _look_up(lines, key, name, wanted, settings.keep_case)
    except RockError as error:
        raise RockError("In the file of classes: ", worded(error, unnamed)) from error
    notes.append(Note("joined classes", name, key=key))
    if len(unmatched := row_names[classes.isna().to_numpy()]):
        notes.append(Note("unmatched rows", count=len(unmatched), first=int(classes.isna().argmax()) + 1))
    return classes


def _name_column(lines: Lines, wanted: list[str]) -> str:
    names = set(map(folded, wanted))
    shared = {c: len(names & {*map(folded, lines.column(c).texts)}) for c in lines.names[:_JUDGED_COLUMNS]}
    best = max(shared, key=shared.__getitem__)
    if not shared[best]:
        raise RockError(f"No column holds the rows' names, such as {named(wanted[:3])}. Add one that does.")
    return best


def _class_column(lines: Lines, key: str) -> str:
    others = [name for name in lines.names if name != key and lines.column(name).filled]
    if not others:
        raise RockError("There is only a column of names. Add one with each name's class.")
    shared = (name for name in others if len(lines.column(name).distinct) < 0.8 * lines.column(name).filled)
    return next(shared, others[0])


def _look_up(lines: Lines, key: str, name: str, wanted: list[str], keep_case: bool) -> pd.Series:
    values = lines.column(name)
    spellings = usual_spellings(values.texts, values.counts, keep_case)
    classes = values.renamed(respelled(values.texts, spellings, keep_case)).as_text()
    pairs = pd.DataFrame({"name": lines.column(key).as_text(), "class": classes}).dropna()
    exact: dict[str, str] = {}
    asked = set(wanted)
    for row, label in pairs.itertuples(index=False):
        if exact.setdefault(row := folded(row, keep_case=True), label) != label and row in asked:
            raise RockError(f"{quoted(row)} is both {quoted(exact[row])} and {quoted(label)}. Keep one line.")
    any_case = {folded(row): label for row, label in exact.items()}
    return pd.Series([exact.get(row, any_case.get(folded(row))) for row in wanted], name=name, dtype="str")
