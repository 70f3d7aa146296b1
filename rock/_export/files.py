"""Every export of a solution as the bytes of its file. Each writer is imported only when it is needed."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rock._base.errors import RockError
from rock._base.files import PathLike
from rock._export.pages import Brief

if TYPE_CHECKING:
    from rock._solution.solution import Solution

CSV, WORKBOOK, SPSS = ".csv", ".xlsx", ".sav"

_NOT_WRITTEN = (
    *(".xls", ".ods", ".parquet", ".json", ".jsonl", ".html", ".tsv", ".dta", ".zsav", ".rds"),
    *(".gz", ".bz2", ".xz", ".zip"),
)


def rows_format(path: PathLike | None) -> str:
    """By the name's ending. One that promises a format which is not written is refused."""
    ending = Path(path or "").suffix.lower()
    if ending in _NOT_WRITTEN:
        raise RockError(f"Rows cannot be written as {ending}. End the output's name in .csv, .xlsx or .sav.")
    return ending if ending in (WORKBOOK, SPSS) else CSV


def rows_bytes(solution: "Solution", form: str, *, probabilities: bool = False, raw: bool = False) -> bytes:
    chances = solution.probabilities if probabilities else None
    if form == WORKBOOK:
        from rock._export.workbook import workbook_bytes

        return workbook_bytes(solution, chances)
    if form == SPSS:
        from rock._export.spss import spss_bytes

        return spss_bytes(solution, chances)
    from rock._analysis.naming import names_of
    from rock._export.rows import csv_bytes

    return csv_bytes(solution.dataset, solution.labels, names_of(solution), raw=raw, probabilities=chances)


def brief_of(
    title: object = None,
    template: PathLike | bytes | None = None,
    describe_by: Iterable[str] | None = None,
    *,
    stored: Brief | None = None,
) -> Brief:
    """A user's arguments over a study's own. A file that is no template is refused before any long work."""
    if not isinstance(title, str | None):
        raise RockError(f"The title must be text, not {type(title).__name__}.")
    if not isinstance(describe_by, Iterable | None):
        raise RockError('describe_by takes the names of columns, as in ["age", "region"].')
    brief = stored or Brief()
    if title is not None:
        brief = replace(brief, title=title)
    if describe_by is not None:
        columns = [describe_by] if isinstance(describe_by, str) else describe_by
        brief = replace(brief, describe_by=tuple(map(str, columns)))
    if template is None:
        return brief
    if not isinstance(template, str | bytes | os.PathLike):
        raise RockError(f"The template must be a file's path or its bytes, not {type(template).__name__}.")
    from rock._export.deck import check_template
    from rock._io.source import load

    content, name = load(template, "template.pptx" if isinstance(template, bytes) else None)
    check_template(content)
    return replace(brief, template=content, template_name=name)


def report_bytes(solution: "Solution", brief: Brief, second_opinions: Sequence[str] = ()) -> bytes:
    from rock._export.report import report_html

    return report_html(solution, brief, second_opinions).encode(errors="replace")


def slides_bytes(solution: "Solution", brief: Brief, second_opinions: Sequence[str] = ()) -> bytes:
    from rock._export.deck import deck_bytes
    from rock._export.story import story_of

    return deck_bytes(story_of(solution, brief, second_opinions), brief.template)


def typing_tool_bytes(solution: "Solution", questions: int | None = None) -> bytes:
    from rock._analysis.naming import names_of
    from rock._analysis.pooling import for_others
    from rock._analysis.typing_tool import typing_tool
    from rock._export.typing_workbook import typing_workbook_bytes

    return typing_workbook_bytes(
        typing_tool(solution, questions), names_of(for_others(solution)), len(solution.dataset)
    )
