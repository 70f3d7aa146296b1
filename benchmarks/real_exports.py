"""How many real exports are read rightly with no option: ``real_exports.py FOLDER [NAME...]``.

With ``--rules``, each of the reader's rules is then left out in turn, to show how many claims rest on it.

Beside each file stands ``NAME.truth.json``, whose claims count columns from 1. The files may hold people's
details, so they stay outside the project, and a failed claim is told by position, never by a cell.

``layout`` and ``rows``, a count or a list of acceptable counts, describe the whole. ``text`` occurs in it
when it is decoded rightly. ``order_column``, ``item_column`` and ``weight`` are positions, or lists of
acceptable ones. ``must_cluster``, ``must_not_cluster``, ``unordered``, ``multi_select``, ``numbers`` and
``codes`` are lists of positions. Of each list in ``recodes`` at most one column forms clusters. ``scales``
and ``missing`` are lists of a ``column`` with its ``order`` or its missing ``values``.
"""

import csv
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd

import rock
from rock._io import formats, reader
from rock._io.infer.draft import Draft
from rock._io.infer.rules import RULES, Rule, When, infer

CLUSTERED = ("category", "number", "multi-select", "sequence", "item")
_LISTS = ("must_cluster", "must_not_cluster", "unordered", "multi_select", "numbers", "codes")
_WHOLE = ("layout", "rows", "text", "order_column", "item_column", "weight")


def claims(truth: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from ((kind, truth[kind]) for kind in _WHOLE if kind in truth)
    for kind in (*_LISTS, "recodes", "scales", "missing"):
        yield from ((kind, each) for each in truth.get(kind) or ())


def fault(data: rock.Dataset, kind: str, claim: Any) -> str | None:
    """What was found in place of the claim, or None if it holds."""
    names = [column.name for column in data.columns]
    accepted = claim if isinstance(claim, list) else [claim]
    if kind in ("layout", "rows"):
        # A matrix is a table whose zeros give no item.
        found = len(data) if kind == "rows" else data.layout
        return None if found in accepted or (found, claim) == ("matrix", "table") else f"{found}"
    if kind == "text":
        return None if claim is None or any(claim in text for text in _texts(data)) else "not found"
    if kind in _WHOLE:
        name = getattr(data.settings, kind)
        position = names.index(name) + 1 if name in names else None
        return None if position in accepted else f"{position}"
    if kind == "recodes":
        used = [n for n in claim if n <= len(names) and data.columns[n - 1].role in CLUSTERED]
        return None if len(used) < 2 else f"{used} form clusters"
    position = claim["column"] if isinstance(claim, dict) else claim
    if position > len(names):
        return "no such column"
    return _of_column(data, data.columns[position - 1], kind, claim)


def _of_column(data: rock.Dataset, column: Any, kind: str, claim: Any) -> str | None:
    """A column that is left out has no kind to be wrong about. That is for ``must_cluster`` to judge."""
    is_clustered, attribute = column.role in CLUSTERED, data.schema.get(column.name)
    told = f"{column.role} ({column.reason})" if column.reason else column.role
    if kind in ("must_cluster", "must_not_cluster"):
        return None if is_clustered == (kind == "must_cluster") else told
    if column.role == "left out" and kind not in ("multi_select", "scales"):
        return None
    level = column.role if attribute is None else attribute.kind
    order = [value.casefold() for value in column.order or ()]
    if kind == "unordered":
        return "a scale" if order else None
    if kind == "codes":
        return "binned" if level == "number" else None
    if kind == "numbers":
        is_numeric_scale = bool(order) and all(any(map(str.isdigit, value)) for value in order)
        return None if level == "number" or is_numeric_scale else told
    if kind == "multi_select":
        is_set = column.role == "multi-select" or level == "set"
        return None if is_set else told
    held = {value.casefold() for value, rows in column.distribution if rows}
    if kind == "missing":
        kept = held & {value.casefold() for value in claim["values"]}
        return f"{len(kept)} of its markers are answers" if kept else None
    wanted = [value.casefold() for value in claim["order"]]
    # Points of a scale that nobody chose may be listed or not.
    order = [value for value in order if value in held or value in wanted]
    wanted = [value for value in wanted if value in held or value in order]
    if order and order in (wanted, wanted[::-1]):
        return None
    return f"another order, of {len(order)} for {len(wanted)} values" if order else f"no scale: {told}"


def _texts(data: rock.Dataset) -> Iterator[str]:
    for column in data.columns:
        yield from (column.name, column.label or "", *(value for value, _ in column.distribution))
    for _, cells in data.original.items():
        yield from map(str, cells.unique())


def _indent(path: Path, data: rock.Dataset) -> int:
    settings = data.settings
    if settings.sheet is not None:
        engine = "openpyxl" if path.suffix == ".xlsx" else "calamine"
        table = pd.read_excel(path, settings.sheet, header=None, nrows=200, engine=engine)
        return int(table.notna().any().argmax())
    if settings.separator is None or not data.columns:
        return 0
    with path.open(encoding=settings.encoding, errors="replace", newline="") as file:
        lines = list(csv.reader(file, delimiter=settings.separator))[settings.skip_rows or 0 :]
    starts = (next((j for j, cell in enumerate(line) if cell.strip("\ufeff ")), None) for line in lines)
    return min((start for start in starts if start is not None), default=0)


def faults(path: Path, truth: dict[str, Any]) -> tuple[list[str], int]:
    """A line for each kind of failed claim, and how many failed. A refusal or a question fails them all."""
    try:
        data = rock.read(path)
    except rock.RockError as error:
        return [f"not read: {type(error).__name__}"], len(list(claims(truth)))
    # The reader does not report empty columns on the left, but positions count them.
    blank = tuple(replace(column, name="", role="left out") for column in data.columns[:1])
    data = replace(data, columns=blank * _indent(path, data) + data.columns)
    failed: dict[tuple[str, str], list[Any]] = {}
    for kind, claim in claims(truth):
        if (found := fault(data, kind, claim)) is not None:
            where = claim["column"] if isinstance(claim, dict) else "" if kind == "text" else claim
            failed.setdefault((kind, found), []).append(where)
    lines = [f"{kind} {' '.join(map(str, where))}: {found}" for (kind, found), where in failed.items()]
    return lines, sum(map(len, failed.values()))


def worth_of_rules(path: Path, truth: dict[str, Any]) -> dict[str, int]:
    """For each guess that changes this file's plan, how many more claims fail without it."""
    parsed, acting = formats.parse(path.read_bytes(), rock.Settings(), path), []

    def watched(rule: Rule, draft: Draft) -> None:
        def state() -> tuple[object, ...]:
            return draft.settings, dict(draft.columns), dict(draft.proposals), dict(draft.lines.declared)

        before = state()
        rule.run(draft)
        if rule.when == When.FRESH and state() != before:
            acting.append(rule)

    def failed(rules: list[Rule]) -> int:
        with patch.object(reader, "infer", partial(infer, rules=rules)):
            return faults(path, truth)[1]

    with patch.object(formats, "parse", return_value=parsed):
        with_all = failed([replace(rule, run=partial(watched, rule)) for rule in RULES])
        # Without roles there is no plan.
        guesses = (rule for rule in acting if rule.name != "roles")
        return {rule.name: failed([r for r in RULES if r is not rule]) - with_all for rule in guesses}


def main(folder: str, *names: str, with_rules: bool = False) -> None:
    acted, worth = Counter[str](), Counter[str]()
    files = right_files = count = wrong = 0
    start = time.process_time()
    for path in sorted(Path(folder).iterdir()):
        stem = path.name.split(".")[0]
        beside = path.with_name(f"{stem}.truth.json")
        if path == beside or not beside.exists() or (names and stem not in names and path.name not in names):
            continue
        truth = json.loads(beside.read_text(encoding="utf-8"))
        lines, failed = faults(path, truth)
        if failed:
            print(path.name, *lines, sep="\n    ", flush=True)
        if with_rules:
            worth.update(own := worth_of_rules(path, truth))
            acted.update(own.keys())
        files, right_files = files + 1, right_files + (not failed)
        count, wrong = count + len(list(claims(truth))), wrong + failed
    if not files:
        sys.exit(f"{folder} holds no such file with a truth file beside it.")
    print(
        f"{right_files} of {files} files are wholly right ({right_files / files:.0%}), and {count - wrong} "
        f"of {count} claims ({1 - wrong / count:.1%}). It took {time.process_time() - start:.0f} s."
    )
    for name in (
        rule.name for rule in RULES if with_rules and rule.when == When.FRESH and rule.name != "roles"
    ):
        print(f"{name}: acts on {acted[name]} files, and {worth[name]} claims rest on it.")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*(word for word in sys.argv[1:] if word != "--rules"), with_rules="--rules" in sys.argv)
