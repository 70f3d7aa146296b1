"""What `Run.track` returns: the tables on a run's waves, and the files that can be made of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rock._base.errors import RockError
from rock._base.files import PathLike, whole_file, write_whole
from rock._base.wording import counted
from rock._export.files import SPSS, WORKBOOK, brief_of, rows_format
from rock._export.pages import Brief
from rock._solution.solution import Solution
from rock._study.file import save_study
from rock._study.study import Study
from rock._tracking import documents
from rock._tracking.cells import divided
from rock._tracking.tracking import Tracked, comparisons
from rock._tracking.wave import Wave, together, with_corrections


@dataclass(frozen=True, eq=False, repr=False)
class Tracking(Tracked):
    """A run's clusters in further waves or markets. Get one from `Run.track`."""

    _study: Study | None = None

    def export(self, path: PathLike) -> None:
        """Write a workbook of the tables and rows if `path` ends in .xlsx, and otherwise the rows as CSV.

        The rows have the further columns `wave`, `cluster` and `cluster name`.
        """
        with whole_file(path) as draft:
            write_export(self, export_format(path), draft)

    def report(self, path: PathLike, *, title: str | None = None, template: PathLike | None = None) -> None:
        """Write one HTML file that opens offline."""
        write_whole(path, lambda: documents.report_bytes(self, self._brief(title, template)))

    def slides(self, path: PathLike, *, title: str | None = None, template: PathLike | None = None) -> None:
        """Write an editable PowerPoint file, on the layouts and colours of any `template`."""
        write_whole(path, lambda: documents.slides_bytes(self, self._brief(title, template)))

    def save(self, path: PathLike) -> None:
        """Write the study with these waves."""
        save_study(self.solution, path, like=self._study, waves=tuple(each.wave for each in self.compared))

    def _brief(self, title: str | None, template: PathLike | None) -> Brief:
        """The study's template suits its waves, but its title does not."""
        return brief_of(title or "", template, stored=self._study.brief if self._study else None)

    def _repr_html_(self) -> str:
        return self.shares.to_html(index=False, float_format="{:.3f}".format)

    def __repr__(self) -> str:
        return f"<Tracking of {counted(len(self.names), 'cluster')} in {counted(len(self.compared), 'wave')}>"


def tracking_of(
    solution: Solution,
    study: Study | None,
    given: Sequence[Wave],
    column: str | None,
    period: str | None,
    corrections: Sequence[Any],
    **options: Any,
) -> Tracking:
    """Options and corrections are for the `given` waves, or without any for the study's own."""
    stored = study.waves if study else ()
    if not (given or stored):
        raise RockError("There is no wave to track. Give at least one file.")
    if period and not column:
        raise RockError("A period needs the column of dates. Name it as the column of waves.")
    waves = [with_corrections(wave.changed(**options), *corrections) for wave in given or stored]
    if column is not None and given:
        waves = divided(waves, solution.dataset, column, period)
    return Tracking(solution, comparisons(solution, together(stored, waves)), study)


def export_format(path: PathLike | None) -> str:
    if (form := rows_format(path)) == SPSS:
        raise RockError("Waves are not written for SPSS. End the output's name in .csv or .xlsx.")
    return form


def write_export(tracking: Tracked, form: str, draft: Path, *, raw: bool = False) -> int:
    """Returns how many cells of a CSV file were guarded."""
    if form == WORKBOOK:
        draft.write_bytes(documents.workbook_bytes(tracking))
        return 0
    with draft.open("wb") as file:
        return documents.write_rows(tracking, file, raw=raw)
