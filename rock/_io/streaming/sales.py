"""Order lines of any number to customers, in one pass over the file."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rock._base.parallel import run_tasks, thread_count
from rock._base.progress import part_of
from rock._data.dataset import Dataset
from rock._data.notes import Note, merged
from rock._io.apply.sales.cells import Batch
from rock._io.apply.sales.ledger import Ledger
from rock._io.grid import TEXT, stacked
from rock._io.infer.rules import infer
from rock._io.infer.sales.lookups import Lookup
from rock._io.infer.sales.parts import evidence_among
from rock._io.infer.tidying import tidy
from rock._io.lines import Lines
from rock._io.options import ReadOptions
from rock._io.sales.reading import of_ledger
from rock._io.streaming.sources import Piece, Source, TextBlock
from rock._io.streaming.spool import Spool

_BATCH_LINES = 500_000
_PART_BYTES, _MOST_PARTS = 16_000_000, 4_096
_LAST_PIECES = 2
"""A footer may begin in the piece before the last."""
_OF_THE_START = ("missing", "like missing", "lines below", "empty lines", "short lines", "repeated header")


def customers(
    source: Source, size: int, options: ReadOptions, spool: Spool, name: str, lookup: Lookup | None
) -> Dataset:
    """`size` is about that of the unpacked file. Its start settles how it is read, and its end the footer."""
    pieces = source.pieces()
    waiting = list(islice(pieces, _LAST_PIECES + 1))
    start = waiting[0][1]()
    parsed = replace(source.parsed, grid=start)
    plan = infer(parsed, options, lookup=lookup)
    lines = replace(plan.lines, body=replace(plan.lines.body, last=sys.maxsize))
    ledger = Ledger(
        plan.settings,
        lines.names,
        evidence_among(lines, plan.settings),
        min(size // _PART_BYTES + 1, _MOST_PARTS),
        spool,
    )
    notes, pieces = list[Note](), chain(waiting, pieces)

    def batches() -> Iterator[tuple[Batch, tuple[Note, ...]]]:
        held = list[Piece]()
        while more := list(islice(pieces, 2 * thread_count())):
            ready, held = (held + more)[:-_LAST_PIECES], (held + more)[-_LAST_PIECES:]
            with part_of("Reading the file", round(more[0][0] * 1000), 1000):
                done = run_tasks(lambda piece: _batch(piece, lines, ledger.needed), ready, "")
            yield from done
        end = stacked([parse() for _, parse in held])
        ends = stacked([start, end.where(end.line_numbers > start.line_numbers[-1])])
        last = tidy(replace(parsed, grid=ends), options.settings, [])[0].body.last
        own = replace(lines, body=replace(lines.body, last=last)).of(end)
        yield Batch.of(own, ledger.needed), own.skipped

    gathered = list[Batch]()
    for batch, skipped in batches():
        notes += skipped
        gathered.append(batch)
        if sum(map(len, gathered)) >= _BATCH_LINES:
            ledger.add(Batch.joined(gathered))
            gathered.clear()
    if gathered:
        ledger.add(Batch.joined(gathered))
    dataset = of_ledger(ledger, lines.head, name, lookup)
    assumed = [note for note in plan.notes if note.kind not in (*_OF_THE_START, "lines above")]
    return replace(dataset, notes=(*assumed, *merged(notes), *dataset.notes))


def _batch(piece: Piece, lines: Lines, names: list[str]) -> tuple[Batch, tuple[Note, ...]]:
    _, parse = piece
    if isinstance(parse, TextBlock) and (batch := _regular(parse, lines, names)):
        return batch, ()
    own = lines.of(parse())
    return Batch.of(own, names), own.skipped


def _regular(block: TextBlock, lines: Lines, names: list[str]) -> Batch | None:
    """Arrow's parser is several times as fast, and serves where every line is a whole row."""
    if block.first_line <= lines.body.first or lines.body.indent or not block.is_plain:
        return None
    try:
        table = csv.read_csv(
            pa.py_buffer(block.text.encode()),
            csv.ReadOptions(use_threads=False, block_size=4 * len(block.text) + 1, column_names=lines.names),
            csv.ParseOptions(delimiter=block.separator),
            csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, TEXT), include_columns=names
            ),
        )
    except pa.ArrowInvalid:
        return None
    texts = {name: table[name].combine_chunks() for name in names}
    has_header = any(
        pc.equal(texts[names[0]], own[lines.positions[names[0]]]).true_count
        for own in lines.body.repeats
        if len(own) > lines.positions[names[0]]
    )
    has_blank = not np.all(sum(pc.binary_length(cells).to_numpy() for cells in texts.values()))
    if len(table) != block.n_lines or has_header or has_blank:
        return None
    return Batch(texts, np.arange(len(table)) + block.first_line, lines.missing, lines.decimal)
