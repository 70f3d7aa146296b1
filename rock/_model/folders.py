"""Labels the files of a folder or a pattern into one CSV file, here or on Dask's workers."""

import csv
import glob
import shutil
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from rock._base.errors import NoRowsError, RockError
from rock._base.messages import Message
from rock._base.progress import part_of, report
from rock._base.wording import named
from rock._export.rows import CLUSTER, CLUSTER_NAME
from rock._io.streaming.stream import Reading
from rock._model.file import parse_model
from rock._model.labelling import Findings, label_file

_BLOCK_BYTES = 1 << 20
_MOST_NOTES = 20


@dataclass(frozen=True)
class Job:
    """One file's labelling, with all that another machine needs for it.

    Attributes
    ----------
    model : the content of the model's file.
    file_name : what the output calls the file; None if it is the only input.
    folder : where the labelled rows are put.
    """

    model: bytes
    path: Path
    file_name: str | None
    reading: Reading
    folder: Path
    raw: bool
    probabilities: bool = False


Part = tuple[Path | None, Findings]
Runner = Callable[[Sequence[Job]], list[Part]]


def find_files(patterns: Sequence[str]) -> dict[Path, str | None]:
    """The files meant, each with its name for the output. A shell may have expanded a pattern already."""
    if len(patterns) == 1:
        return _files_in(patterns[0])
    return {path: _shown(path) for pattern in patterns for path in _files_in(pattern)}


def _files_in(pattern: str) -> dict[Path, str | None]:
    """In the order of their names. A folder's hidden files and markers such as ``_SUCCESS`` are left out."""
    path = Path(pattern)
    if path.is_dir():
        inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
        shown = sorted(name for name in inside if not any(part[0] in "._" for part in name.parts))
        files: dict[Path, str | None] = {path / name: _shown(name) for name in shown}
    elif path.exists() or glob.escape(pattern) == pattern:
        return {path: None}
    else:
        matches = sorted(map(Path, glob.iglob(pattern, recursive=True)))  # noqa: PTH207
        files = {file: _shown(file) for file in matches if file.is_file()}
    if not files:
        raise RockError(f"There is no file in {pattern}. Check the name of the folder, or the pattern.")
    return files


def _shown(path: Path) -> str:
    return path.as_posix().encode(errors="replace").decode()


def run_job(job: Job) -> Part:
    """Each attempt writes a file of its own, so one that was cut short and repeated does no harm."""
    part = job.folder / f"{uuid.uuid4().hex}.csv"
    model = parse_model(job.model)
    try:
        with part.open("wb") as out:
            return part, label_file(
                model,
                job.path,
                job.reading,
                out,
                raw=job.raw,
                file_name=job.file_name,
                with_probabilities=job.probabilities,
            )
    except RockError as error:
        if job.file_name and isinstance(error, NoRowsError):  # As Spark and Dask write an empty partition.
            return None, replace(Findings.none(model), notes=["There are no rows."])
        raise RockError(f"In {job.file_name}: " if job.file_name else "", error) from None


def run_here(jobs: Sequence[Job]) -> list[Part]:
    if len(jobs) == 1:
        return [run_job(jobs[0])]
    parts = []
    for done, job in enumerate(jobs):
        with part_of("Labelling files", done, len(jobs)):
            parts.append(run_job(job))
    return parts


def label_files(jobs: Sequence[Job], run: Runner, draft: Path) -> Findings:
    """Write all the files' labelled rows to `draft`, in the order of the jobs."""
    parts = run(jobs)
    written = [path for path, _ in parts if path]
    if not written:
        raise RockError("None of the files has any rows. Check that they were saved whole.")
    if len(written) == 1:
        written[0].replace(draft)
    else:
        _join(written, draft)
    total, files_of = Findings.none(parse_model(jobs[0].model)), defaultdict(list)
    for job, (_, findings) in zip(jobs, parts, strict=True):
        total.add(findings)
        for note in findings.notes:
            files_of[note].append(str(job.file_name))
    total.notes = [
        note if len(files) == len(jobs) else Message(f"In {named(files, 3)}: ", note)
        for note, files in files_of.items()
    ]
    if len(jobs) > 1 and (more := len(total.notes) - _MOST_NOTES) > 1:
        total.notes[_MOST_NOTES:] = [
            f"There are {more:,} further notes. Label one file to see all of its own."
        ]
    return total


def _join(parts: list[Path], draft: Path) -> None:
    """Columns are matched by name. One that a file lacks stays empty in its rows."""
    headers = [_header(part) for part in parts]
    names = list(dict.fromkeys(name for header in headers for name in header))
    names.sort(key=lambda name: name in (CLUSTER, CLUSTER_NAME) or name.startswith("probability of cluster "))
    with draft.open("wb") as out:
        for done, (part, header) in enumerate(zip(parts, headers, strict=True)):
            report("Joining the files", done / len(parts))
            if header == names:
                _copy(part, out, skip_header=done > 0)
            else:
                _copy_aligned(part, out, names, skip_header=done > 0)
            part.unlink()


def _header(part: Path) -> list[str]:
    with part.open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file))


def _copy(part: Path, out: BinaryIO, *, skip_header: bool) -> None:
    with part.open("rb") as file:
        if skip_header:
            file.readline()
        shutil.copyfileobj(file, out, _BLOCK_BYTES)


def _copy_aligned(part: Path, out: BinaryIO, names: list[str], *, skip_header: bool) -> None:
    # Every cell is quoted, because a spreadsheet might split a bare one at a semicolon and so unguard it.
    with pd.read_csv(part, dtype=str, na_filter=False, chunksize=50_000) as chunks:
        for number, rows in enumerate(chunks):
            aligned, header = rows.reindex(columns=names, fill_value=""), not (number or skip_header)
            out.write(
                aligned.to_csv(
                    index=False, header=header, lineterminator="\n", quoting=csv.QUOTE_ALL
                ).encode()
            )
