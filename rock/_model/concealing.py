"""A model spells out no rare or personal value, and holds nothing of columns that formed no clusters.

Such a value is stored as its digest. A new row's value that has this digest is given it for its name,
so every rule labels as it would with the value itself.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from rock._cluster.learned_rules import RuleWithExceptions, row_digests
from rock._cluster.rules import Rule
from rock._cluster.similarity.expert import Expert
from rock._data.dataset import Dataset
from rock._data.encoding import MISSING_VALUE
from rock._data.items import BASKET, Items, Vocabulary, incidence
from rock._data.kinds import Sequence, TickBox
from rock._data.kinds.compound import answers_in
from rock._data.kinds.single import BESIDE_TICKS
from rock._data.plans import column_plan
from rock._data.settings import CATEGORY, ITEM, LEFT_OUT, WEIGHT, Column, Settings, keeps_case
from rock._data.spelling import folded, is_non_answer
from rock._io.recoding import new_names
from rock._projected.table import Encoding

Aliases = Mapping[str, Mapping[str, str | None]]
"""By attribute and digest, the value that a text was read as: another name for it, or None for no answer."""

_BASKETS = "(baskets)"  # They have no column.
_MISSING_CODE = re.compile(r"\W*\d{0,5}(\.0+)?\W*")


@dataclass(frozen=True)
class Concealed:
    """The parts of a model that could hold somebody's words."""

    settings: Settings
    vocabulary: Vocabulary
    rule: Rule
    aliases: Aliases


def concealed(dataset: Dataset, rule: Rule, private: np.ndarray) -> Concealed:
    """`private` is bool (items,)."""
    settings, vocabulary = dataset.settings, dataset.items.vocabulary
    sources, aliases = _typed_columns(settings), dict[str, dict[str, str | None]]()
    private = private & (vocabulary.values != MISSING_VALUE) & np.isnan(vocabulary.scores)
    spellings_of = Counter(zip(vocabulary.item_attributes, map(folded, vocabulary.values), strict=True))

    def minds_case(name: str, value: str) -> bool:
        return keeps_case(sources[name], settings) or spellings_of[name, folded(value)] > 1

    digests = {
        (name, value): _digest(name, value, minds_case(name, value))
        for name, value in zip(vocabulary.item_attributes[private], vocabulary.values[private], strict=True)
        if name in sources
    }
    in_clear: dict[str, set[str]] = {name: set() for name in sources}
    for name, value in zip(vocabulary.item_attributes, vocabulary.values, strict=True):
        if name in in_clear and (name, value) not in digests:
            in_clear[name].add(value)

    def shown(name: str, value: str) -> str:
        return digests.get((name, value), value)

    thinned = {}
    for name, column in sources.items():
        thinned[column.name], own = _thinned(name, column, settings, in_clear[name], shown)
        aliases |= {name: own} if own else {}
    renamer = _Renamer(shown, in_clear)
    columns = tuple(thinned.get(column.name) or _bare(column, dataset) for column in settings.columns)
    spellings = thinned[_BASKETS].spellings if _BASKETS in thinned else settings.spellings
    return Concealed(
        replace(settings, columns=columns, spellings=spellings, summed=(), averaged=(), request=None),
        renamer.vocabulary(vocabulary),
        renamer.rule(rule, dataset.items),
        aliases,
    )


def as_concealed(items: Items, known: Vocabulary, aliases: Aliases, missing_cells: str) -> Items:
    """New rows with each value under the name that a model has for it."""
    vocabulary, unseen = items.vocabulary, np.flatnonzero(known.positions_of(items.vocabulary) < 0)
    if not len(unseen):
        return items
    held, values = set(zip(known.item_attributes, known.values, strict=True)), vocabulary.values.copy()
    blank = MISSING_VALUE if missing_cells == "value" else None
    for at, name in zip(unseen, vocabulary.item_attributes[unseen], strict=True):
        for digest in [_digest(name, values[at], keep_case) for keep_case in (True, False)]:
            if digest in (own := aliases.get(name, {})):
                is_single = vocabulary.exclusive[vocabulary.attribute_of[at]]
                values[at] = own[digest] or (blank if is_single else None)
                break
            if (name, digest) in held:
                values[at] = digest
                break
    return items if (values == vocabulary.values).all() else _merged(items, values, known)


def _merged(items: Items, values: np.ndarray, known: Vocabulary) -> Items:
    """With these values for the items, and in the order of `known`. None takes an item away."""
    vocabulary = replace(items.vocabulary, values=values)
    order = np.lexsort((known.positions_of(vocabulary), vocabulary.attribute_of))
    places: dict[tuple[int, str], int] = {}
    new = np.full(len(values), -1)
    for at in order[np.not_equal(values[order], np.array(None))].tolist():
        new[at] = places.setdefault((vocabulary.attribute_of[at], values[at]), len(places))
    kept, cells = np.flatnonzero(new >= 0), items.matrix.tocoo()
    is_kept = new[cells.col] >= 0
    matrix = incidence(cells.row[is_kept], new[cells.col[is_kept]], (len(items), len(places)))
    firsts = kept[np.unique(new[kept], return_index=True)[1]]
    return replace(items, matrix=matrix, vocabulary=vocabulary.take(firsts))


def _digest(attribute: str, text: str, keep_case: bool) -> str:
    """The same for all the spellings that the reader would merge."""
    key = f"{attribute}\0{keep_case:d}\0{folded(text, keep_case)}".encode(errors="surrogatepass")
    return f"#{hashlib.blake2b(key, digest_size=6).hexdigest()}"


def _typed_columns(settings: Settings) -> dict[str, Column]:
    """By attribute, those whose values are what people typed. Products of a catalogue are not."""
    if settings.item_groups is not None or settings.reads_sales:
        return {}
    if settings.layout == "baskets":
        return {BASKET: Column(_BASKETS, ITEM, spellings=settings.spellings)}
    if settings.layout == "long":
        return {BASKET: next(column for column in settings.columns if column.name == settings.item_column)}
    return {
        str(column.name): column
        for column in settings.columns
        if column.is_clustered
        and column.name != settings.item_column
        and not isinstance(column_plan(column, settings).kind, TickBox | Sequence)
    }


def _bare(column: Column, dataset: Dataset) -> Column:
    """A column that formed no clusters keeps its name, by which a file without a header is matched."""
    settings, bought = dataset.settings, dataset.purchases
    if column.name == settings.item_column and bought is not None and not bought.level:
        # Codes of digits need no spelling, but the list also tells a new product from a known one.
        codes = (name for name in bought.items if name.isdigit())
        return replace(column, spellings=tuple(sorted({*(column.spellings or ()), *codes})))
    if column.is_clustered:
        return column
    if column.unticked == BESIDE_TICKS and any(
        other.battery == column.battery and other.is_clustered for other in settings.columns
    ):  # Its tick shows that the list was put to a row, which makes the other boxes' blanks a no.
        return Column(column.name, LEFT_OUT, battery=column.battery, tick=column.tick, unticked=BESIDE_TICKS)
    if column.role == WEIGHT:
        return Column(column.name, WEIGHT, missing=tuple(filter(_is_public, column.missing or ())) or None)
    # The reason is a code, and tells the reader which column names a series' steps.
    return Column(column.name, LEFT_OUT, column.reason)


def _is_public(text: str) -> bool:
    return is_non_answer(text) or bool(_MISSING_CODE.fullmatch(text))


def _thinned(
    name: str, column: Column, settings: Settings, in_clear: set[str], shown: Callable[[str, str], str]
) -> tuple[Column, dict[str, str | None]]:
    """The column's choices without any concealed text, and the aliases that then stand in for them."""
    keep_case, aliases = keeps_case(column, settings), dict[str, str | None]()
    public = {folded(text, keep_case) for text in (*in_clear, *(column.order or ()))}
    missing = set(column.missing or ())

    def is_listed(text: str) -> bool:
        return folded(text, keep_case) in public

    def read_as(text: str, value: str | None) -> None:
        own, target = _digest(name, text, keep_case), value and shown(name, new_names([value], column)[0])
        if target is None or target in in_clear or (target.startswith("#") and target != own):
            aliases[own] = target

    def kept(texts: Iterable[Any] | None, keeps: Callable[[Any], bool]) -> Any:
        return None if texts is None else tuple(filter(keeps, texts))

    def is_listed_code(pair: tuple[str, str]) -> bool:
        return column.role != CATEGORY or is_listed(pair[1]) or is_non_answer(pair[1])

    for option in (option for option in column.options or () if not is_listed(option)):
        for part in answers_in(option, column.separator or ";"):
            read_as(part, None if _digest(name, part, keep_case) in aliases else option)
    for old, _ in (pair for pair in column.rename or () if not is_listed(pair[0])):
        read_as(old, old)
    for code, label in (pair for pair in column.codes or () if not is_listed_code(pair)):
        for text in (code, label):
            read_as(text, None if {code, label} & missing else label)
    for text in (text for text in missing if not (is_listed(text) or _is_public(text))):
        read_as(text, None)
    declared: dict[str, Any] = {
        part: kept(texts, lambda text: is_listed(text) or _is_public(text)) or (None if texts else texts)
        for part, texts in (("missing", column.missing), ("not_missing", column.not_missing))
    }
    thinned = replace(
        column,
        spellings=kept(column.spellings, is_listed),
        options=kept(column.options, is_listed),
        codes=kept(column.codes, is_listed_code) or None,
        rename=kept(column.rename, lambda pair: is_listed(pair[0])) or None,
        **declared,
    )
    return thinned, dict(sorted(aliases.items()))


@dataclass(frozen=True)
class _Renamer:
    """Puts digests in place of values wherever a rule holds them. Positions stay, and so ties fall alike."""

    shown: Callable[[str, str], str]
    in_clear: Mapping[str, set[str]]

    def vocabulary(self, vocabulary: Vocabulary) -> Vocabulary:
        values = np.array(list(map(self.shown, vocabulary.item_attributes, vocabulary.values)), object)
        schema = {name: own for name, own in vocabulary.schema.items() if name in vocabulary.attributes}
        for name in schema.keys() & self.in_clear.keys():
            listed = tuple(text for text in schema[name].listed if text in self.in_clear[name])
            codes = tuple(filter(_is_public, schema[name].missing_codes))
            schema[name] = replace(schema[name], listed=listed, missing_codes=codes)
        return replace(vocabulary, values=values, schema=schema)

    def rule(self, rule: Rule, fitted: Items) -> Rule:
        parts = {part.name: self._part(getattr(rule, part.name), fitted) for part in fields(rule)}
        if isinstance(rule, RuleWithExceptions) and len(rule.digests):
            new = dict(zip(row_digests(fitted), row_digests(self._part(fitted, fitted)), strict=True))
            digests, firsts = np.unique(
                [new.get(digest, digest) for digest in rule.digests], return_index=True
            )
            parts |= {"digests": digests, "places": rule.places[firsts]}
        return replace(rule, **parts)

    def _part(self, part: Any, fitted: Items) -> Any:
        if isinstance(part, Rule):
            return self.rule(part, fitted)
        if isinstance(part, Vocabulary):
            return self.vocabulary(part)
        if isinstance(part, Items):
            return replace(part, vocabulary=self.vocabulary(part.vocabulary))
        if isinstance(part, Encoding):
            return part.renamed(self.shown)
        if isinstance(part, Expert):
            return Expert({name: self._table(name, table) for name, table in part.tables.items()})
        return part

    def _table(self, name: str, table: Any) -> Any:
        names = {value: self.shown(name, value) for value in table.index}
        return table.rename(index=names, columns=names)
