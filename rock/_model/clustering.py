"""Clusters a file of any size: fits a sample, and labels the other rows as they come from disk."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from rock._analysis.judged import judged_rows
from rock._base.messages import Message, Setting
from rock._cluster.assignment import rule_for_rest
from rock._cluster.history import renumbered
from rock._cluster.learned_rules import RuleWithExceptions
from rock._cluster.sample import check_cluster_count
from rock._data.dataset import Dataset
from rock._data.items import Vocabulary
from rock._data.notes import Note, merged
from rock._data.sampling import drawn_seed
from rock._export.rows import write_csv
from rock._io.streaming.sampling import lowest_keys
from rock._io.streaming.spool import Spool, each_chunk
from rock._io.streaming.stream import Reading, Stream, opened
from rock._model.labelling import for_method
from rock._solution.contingency import Contingency
from rock._solution.fitting import fit
from rock._solution.methods import METHODS, PROJECTED
from rock._solution.solution import Solution
from rock._solution.wording import sample_note_of


@dataclass(frozen=True)
class ClusteredFile:
    """A solution, with the rows of its file. Those of a streamed file wait on disk.

    `waiting` has each chunk's lines with the sample's cluster numbers, and `numbers` the final ones.
    """

    solution: Solution
    waiting: Spool | None = None
    numbers: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    @property
    def notes(self) -> list[str]:
        return [
            *for_method(self.solution.method, self.solution.dataset.notes),
            *filter(None, [sample_note_of(self.solution)]),
        ]

    def write_csv(self, file: BinaryIO, names: Sequence[str], *, raw: bool) -> int:
        """All rows with their clusters. Returns how many cells were guarded."""
        if (waiting := self.waiting) is None:
            return write_csv(file, self.solution.dataset, self.solution.labels, names, raw=raw)

        def text_of(number: int) -> tuple[io.BytesIO, int]:
            original, labels = waiting[number]
            chunk = replace(self.solution.dataset, original=original, row_of_line=np.arange(len(labels)))
            labels = renumbered(labels, self.numbers)
            return (text := io.BytesIO()), write_csv(text, chunk, labels, names, header=not number, raw=raw)

        guarded = 0
        for text, count in each_chunk(text_of, range(len(waiting)), "Writing rows"):
            file.write(text.getbuffer())
            guarded += count
        return guarded


@contextmanager
def clustered(
    path: Path,
    reading: Reading,
    method: str,
    parameters: Mapping[str, Any],
    *,
    keep_rows: bool,
    obstacle: str | None = None,
) -> Iterator[ClusteredFile]:
    """The labels are the same whether or not the file is streamed. `keep_rows` allows `write_csv`."""
    checked = METHODS[method].configured(parameters)  # Now, and not only after the whole file has been read.
    size = checked.sample_size
    if METHODS[method].family == PROJECTED:
        obstacle = "a projected method takes its scales from all rows"
    elif size is None:
        obstacle = Message("all rows are to be clustered", Setting("sample_size", "all"))
    with opened(path, reading, obstacle=obstacle, fewest_rows=size or 0) as data:
        if isinstance(data, Dataset):
            yield ClusteredFile(fit(data, method, **parameters))
            return
        assert size  # Anything else was an obstacle.
        check_cluster_count(checked, len(data))
        rows = lowest_keys(len(data), size, drawn_seed(checked.random_state))
        solution = fit(data.take(rows), method, **parameters)
        with Spool(reading.folder) as waiting:
            yield _label_the_rest(data, solution, rows, waiting, keep_rows)


def _label_the_rest(
    stream: Stream, solution: Solution, rows: np.ndarray, waiting: Spool, keep_rows: bool
) -> ClusteredFile:
    """Clusters are numbered by size, which is known only at the end, so labelled rows wait on disk."""
    clustering = solution.clustering
    edges, rule = np.searchsorted(rows, stream.starts), rule_for_rest(clustering)
    by_rule = rule.label(solution.dataset)
    sampled = np.where(solution.labels < 0, by_rule, solution.labels)
    saved = (
        rule
        if isinstance(rule, RuleWithExceptions)
        else RuleWithExceptions.of(rule, solution.dataset.items, sampled, by_rule)
    )

    def label(number: int) -> tuple[Dataset, np.ndarray, np.ndarray]:
        chunk, own = stream.chunk(number), slice(*edges[number : number + 2])
        labels, places = rule.label(chunk), rows[own] - stream.starts[number]
        labels[places] = sampled[own]
        return chunk, labels, places

    drawn, of_drawn = judged_rows(len(stream), solution.dataset), list[np.ndarray]()
    table, notes = Contingency.of(sampled[:0], n_clusters=solution.n_clusters), list[Note]()
    seen: set[tuple[str, str]] = set()
    done = each_chunk(label, stream.numbers, "Labelling rows")
    for first, (chunk, labels, places) in zip(np.take(stream.starts, stream.numbers), done, strict=True):
        of_drawn.append(labels[drawn[(drawn >= first) & (drawn < first + len(labels))] - first])
        are_counts = chunk.items.weights_are_counts
        table += Contingency.of(
            labels, chunk.classes, chunk.weights, solution.n_clusters, weights_are_counts=are_counts
        )
        seen.update(zip(chunk.items.vocabulary.item_attributes, chunk.items.vocabulary.values, strict=True))
        notes = merged([*notes, *chunk.notes])
        if saved is not rule and len(saved.digests):
            saved = saved.drop_exceptions(chunk.items.take(np.delete(np.arange(len(chunk)), places)))
        if keep_rows:
            waiting.append((chunk.original, labels.astype(np.min_scalar_type(-solution.n_clusters - 1))))
    numbers = clustering.rule.by_size(table.people)[1]
    clustering = replace(clustering, labels=sampled, exact_rule=saved).renumbered(numbers)
    items = solution.dataset.items.in_vocabulary(_widened(solution.dataset.items.vocabulary, seen))
    dataset = replace(solution.dataset, items=items, notes=(*stream.notes, *notes))
    whole = Solution.of(dataset, replace(solution.origin, clustering=clustering))
    whole = replace(whole, streamed=table.renumbered(numbers))
    if not items.weights_are_counts:
        judged = stream.take(drawn)
        judged = replace(judged, items=judged.items.in_vocabulary(items.vocabulary))
        whole = replace(whole, drawn=(judged, renumbered(np.concatenate(of_drawn), numbers)))
    return ClusteredFile(whole, waiting, numbers)


def _widened(of_sample: Vocabulary, seen: set[tuple[str, str]]) -> Vocabulary:
    """With the items of all rows. The settings fix the attributes, so the sample has all of those."""
    items, position = sorted(seen), {name: j for j, name in enumerate(of_sample.attributes)}
    attribute_of = np.array([position[name] for name, _ in items], np.int32)
    return replace(of_sample, attribute_of=attribute_of, values=np.array([v for _, v in items], object))
