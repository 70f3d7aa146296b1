"""Labels new rows by a saved model, and keeps account of what in them the model does not know."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.messages import Message, Setting
from rock._base.wording import counted, listed, named, percent, quoted
from rock._cluster.assignment import probabilities
from rock._cluster.history import renumbered
from rock._cluster.learned_rules import RuleWithExceptions
from rock._cluster.rules import LikelihoodRule
from rock._data.dataset import Dataset
from rock._data.notes import Note, merged
from rock._data.purchases import NO_CATEGORY, NO_ITEM, Purchases
from rock._export.rows import renaming_notes, write_csv
from rock._io.names import distinct_names
from rock._io.recoding import new_names
from rock._io.streaming.spool import each_chunk
from rock._io.streaming.stream import Reading, opened
from rock._model.concealing import as_concealed
from rock._solution.contingency import Contingency
from rock._solution.methods import METHODS, PROJECTED

if TYPE_CHECKING:
    from rock._model.model import Model
Result = TypeVar("Result")

FILE = "file"
_MOST_UNSEEN = 10_000


@dataclass
class Findings:
    """The counts of some labelled rows.

    Attributes
    ----------
    blank_rows : those that hold no value that the model knows. Some may have been placed in a cluster.
    unseen : how many rows hold each value that the model's data did not have. Only the commonest
        are listed; `unseen_cells` counts all.
    lacking : the model's columns that the rows do not have.
    answered : for each column, how many rows have an answer that the model knows.
    unknown_products : the spend, or without money the purchases, on each product that the model cannot place.
    bought, basis : that on all products, and its name.
    notes : how the rows were read.
    guarded : the cells that were written with a leading apostrophe.
    """

    contingency: Contingency
    blank_rows: int = 0
    placed_blank_rows: int = 0
    unseen: Counter[str] = field(default_factory=Counter)
    unseen_cells: int = 0
    unseen_rows: int = 0
    lacking: list[str] = field(default_factory=list)
    answered: Counter[str] = field(default_factory=Counter)
    unknown_products: dict[str, float] = field(default_factory=dict)
    bought: float = 0.0
    basis: str = ""
    notes: list[str] = field(default_factory=list)
    guarded: int = 0

    @classmethod
    def none(cls, model: "Model") -> "Findings":
        return cls(Contingency(np.zeros(len(model.names), np.int64), 0))

    def add(self, other: "Findings") -> None:
        both = [each for each in (self.contingency, other.contingency) if each.rows]
        self.contingency += other.contingency
        if any(each.totals is None for each in both):  # Weights have no unit, so none can be made up.
            self.contingency = replace(self.contingency, totals=None)
        self.answered.update(other.answered)
        for product, amount in other.unknown_products.items():
            self.unknown_products[product] = self.unknown_products.get(product, 0) + amount
        self.bought, self.basis = self.bought + other.bought, self.basis or other.basis
        self.blank_rows += other.blank_rows
        self.placed_blank_rows += other.placed_blank_rows
        self.unseen.update(other.unseen)
        if len(self.unseen) > 2 * _MOST_UNSEEN:
            self.unseen = Counter(dict(self.unseen.most_common(_MOST_UNSEEN)))
        self.unseen_cells += other.unseen_cells
        self.unseen_rows += other.unseen_rows
        self.lacking = list(dict.fromkeys([*self.lacking, *other.lacking]))
        self.guarded += other.guarded

    @property
    def is_weighted(self) -> bool:
        return self.contingency.totals is not None

    @property
    def unknown_share(self) -> float | None:
        """Of `bought`. None for rows that are no purchases."""
        return sum(self.unknown_products.values()) / self.bought if self.bought else None

    def share_word(self, model: "Model") -> str:
        """What the shares are called. Where the study had no weights either, they need no word."""
        had_weights = model.settings.weight or model.settings.join_weight
        return "weighted" if self.is_weighted else "unweighted" if had_weights else ""

    def commonest_unseen(self, most: int) -> list[tuple[str, int]]:
        return sorted(self.unseen.items(), key=lambda pair: (-pair[1], pair[0]))[:most]

    def warnings(self, model: "Model") -> list[str]:
        sentences: list[str] = []
        if share := self.unknown_share:
            products = sorted(self.unknown_products, key=lambda name: (-self.unknown_products[name], name))
            remedy = (
                ("Give a newer file of items", Setting("items"), " with their categories.")
                if model.settings.item_groups is not None
                else ("To take them into account, cluster the new lines.",)
            )
            sentences.append(
                Message(
                    f"{percent(share)} of the {self.basis} went to {counted(len(products), 'product')} that "
                    f"the model does not know: {named(products, 3)}. ",
                    *remedy,
                )
            )
        if self.lacking:
            columns = counted(len(self.lacking), "column")
            sentences.append(f"The rows lack {columns} of the model, taken as empty: {named(self.lacking)}.")
        if self.unseen_rows:
            rows = counted(self.unseen_rows, "row holds", "rows hold")
            examples = listed([f"{quoted(label)} ({count:,})" for label, count in self.commonest_unseen(3)])
            such_as = f", most often {examples}" if len(self.unseen) > 3 else f": {examples}"
            sentences.append(f"{rows} values that the model has not seen{such_as}.")
        blank = "no value that the model knows"
        if self.placed_blank_rows:
            rows = counted(self.placed_blank_rows, "row holds", "rows hold")
            sentences.append(f"{rows} {blank}, and this model still puts such rows in a cluster.")
        elif self.blank_rows:
            sentences.append(
                f"{counted(self.blank_rows, 'row is an outlier', 'rows are outliers')}, holding {blank}."
            )
        return sentences


def label_rows(model: "Model", rows: Dataset) -> tuple[np.ndarray, Findings]:
    """`rows` were read by the model's settings."""
    known = model.vocabulary
    items = as_concealed(rows.items, known, model.aliases, model.settings.missing_cells)
    if not set(items.vocabulary.attributes) & set(known.attributes):
        raise RockError(
            "The rows share no attribute with the model's. Check that the model belongs to this kind of "
            "file, and the layout",
            Setting("layout"),
            ".",
        )
    labels = model.rule.label(replace(rows, items=items))
    is_new = known.positions_of(items.vocabulary) < 0
    blank = items.matrix @ (~is_new).astype(np.int64) == 0
    contingency = Contingency.of(labels, weights=rows.weights, n_clusters=len(model.names))
    findings = Findings(contingency, int(blank.sum()), int(np.count_nonzero(labels[blank] >= 0)))
    present = {column.name for column in rows.columns}
    used = [str(column.name) for column in model.settings.columns if column.is_clustered]
    findings.lacking = [name for name in used if name not in present and rows.layout != "baskets"]
    findings.answered.update(dict.fromkeys(present.difference(model.single_valued), len(rows)))
    answers = pd.Series(items.counts * ~is_new).groupby(items.vocabulary.item_attributes).sum()
    findings.answered.update(answers[answers.index.isin(model.single_valued)].to_dict())
    if (bought := rows.purchases) is not None:
        amounts = np.where(bought.items == NO_ITEM, 0, bought.by_item.sum(axis=0).clip(0))
        is_unknown = _unknown_products(model, bought) & (amounts > 0)
        findings.unknown_products = (
            pd.Series(amounts[is_unknown]).groupby(bought.items[is_unknown]).sum().to_dict()
        )
        findings.bought, findings.basis = float(amounts.sum()), bought.basis
    if is_new.any():
        unseen = items.unseen_by(known)
        findings.unseen = Counter(unseen.head(_MOST_UNSEEN).to_dict())
        findings.unseen_cells = int(unseen.sum())
        findings.unseen_rows = int(np.count_nonzero(items.matrix @ is_new.astype(np.int64)))
    return labels, findings


def likelihood_rule(model: "Model") -> LikelihoodRule:
    """Raises `RockError` for a model that has no probabilities."""
    rule = model.rule
    if isinstance(rule, RuleWithExceptions):  # Its groups are the general rule's clusters.
        rule = replace(rule.general, numbers=renumbered(rule.general.numbers, rule.numbers))
    if not isinstance(rule, LikelihoodRule):
        raise RockError(
            "This model has no probabilities. Save one whose clusters come from automatic settings, "
            "refinement or latent classes."
        )
    return rule


def probabilities_of(model: "Model", rows: Dataset) -> np.ndarray:
    """(rows, clusters), for rows as `label_rows` takes them."""
    items = as_concealed(rows.items, model.vocabulary, model.aliases, model.settings.missing_cells)
    return probabilities(likelihood_rule(model), items)


def _unknown_products(model: "Model", bought: Purchases) -> np.ndarray:
    """bool (products,): those that neither the study nor a lookup had, or in a category that is new."""
    settings = model.settings
    if settings.item_groups is not None:
        categories = [NO_CATEGORY, *(name for name, _ in settings.item_groups)]
        elsewhere = ~pd.Index(bought.categories).isin(categories)[bought.category_of]
        return elsewhere if bought.is_new is None else elsewhere | bought.is_new
    column = next(column for column in settings.columns if column.name == settings.item_column)
    known = new_names(column.spellings or (), column)
    # Models before format 3 list no codes of digits, so none can be called new.
    is_unlisted = np.array([name.isdigit() for name in bought.items]) & (not any(map(str.isdigit, known)))
    return ~pd.Index(bought.items).isin(known) & ~is_unlisted


def for_method(method: str, notes: Iterable[Note]) -> list[str]:
    """The reader's note on bins would mislead where the method does not use them."""
    if method not in METHODS or METHODS[method].family != PROJECTED:
        return list(notes)
    return [Note("binned to describe", names=n.facts.names) if n.kind == "binned" else n for n in notes]


def notes_beside(model: "Model", notes: Iterable[Note]) -> list[str]:
    """The reader's notes, less those that `Findings.warnings` has."""
    said = ("lacking columns", "unmatched items")
    return for_method(model.method, (note for note in notes if note.kind not in said))


def label_chunks(
    model: "Model",
    path: Path,
    reading: Reading,
    findings: Findings,
    then: Callable[[Dataset, np.ndarray, bool], Result],
) -> Iterator[Result]:
    """``then(rows, labels, is_first)`` for each chunk of a file, in order. `findings` is added to."""
    with opened(path, reading) as data:
        findings.notes += notes_beside(model, data.notes)
        if isinstance(data, Dataset):
            labels, found = label_rows(model, data)
            findings.add(found)
            yield then(data, labels, True)
            return
        numbers, notes = data.numbers, list[Note]()

        def label(number: int) -> tuple[Dataset, Findings, Any]:
            chunk = data.chunk(number)
            labels, found = label_rows(model, chunk)
            return chunk, found, then(chunk, labels, number == numbers[0])

        for chunk, found, result in each_chunk(label, numbers, "Labelling rows"):
            findings.add(found)
            notes = merged([*notes, *chunk.notes])
            yield result
        findings.notes += notes


def label_file(
    model: "Model",
    path: Path,
    reading: Reading,
    out: BinaryIO,
    *,
    raw: bool,
    file_name: str | None = None,
    with_probabilities: bool = False,
) -> Findings:
    """Write the labelled rows as CSV. With `file_name`, a further column says where they are from."""
    findings = Findings.none(model)

    def text_of(rows: Dataset, labels: np.ndarray, is_first: bool) -> tuple[io.BytesIO, int, list[str]]:
        if file_name is not None:
            column = distinct_names([*rows.original.columns, FILE])[-1]
            rows = replace(rows, original=rows.original.assign(**{column: file_name}))
        chances = probabilities_of(model, rows) if with_probabilities else None
        guarded = write_csv(
            text := io.BytesIO(), rows, labels, model.names, header=is_first, raw=raw, probabilities=chances
        )
        return text, guarded, renaming_notes(rows) if is_first else []

    for text, guarded, notes in label_chunks(model, path, reading, findings, text_of):
        out.write(text.getbuffer())
        findings.guarded += guarded
        findings.notes += notes
    return findings
