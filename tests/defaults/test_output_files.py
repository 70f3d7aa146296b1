"""Output files where another program holds one, or the work is stopped. Windows' refusals are imitated."""

import errno
from pathlib import Path

import pytest
import xlsxwriter

import rock
from rock._cli import main


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("a,b,c\n" + "x,y,z\nu,v,w\n" * 20)
    for name in ("model.json", "rows.csv"):
        Path(name).write_text("old")
    return ["cluster", "in.csv", "--method", "ward", "-k", "2", "--save", "model.json", "-o", "rows.csv"]


def refuse(monkeypatch, method, applies):
    usual = getattr(Path, method)

    def refusing(path, *arguments, **options):
        if applies(path, *arguments):
            raise PermissionError(errno.EACCES, "Permission denied")
        return usual(path, *arguments, **options)

    monkeypatch.setattr(Path, method, refusing)


def test_an_open_file_stops_the_command_before_it_reads(command, monkeypatch, capsys):
    Path("in.csv").write_text("")
    refuse(monkeypatch, "open", lambda path, mode="r", *_: path.name == "rows.csv" and mode != "r")
    assert main(command) == 2
    assert "close it in the other program" in capsys.readouterr().err
    assert Path("model.json").read_text() == "old"


def test_a_late_refusal_names_what_was_written(command, monkeypatch, capsys):
    refuse(monkeypatch, "replace", lambda _, target: Path(target).name == "rows.csv")
    assert main(command) == 2
    said = capsys.readouterr().err
    assert "Saved so far: model.json" in said and "close it in the other program" in said
    assert (len(rock.load_model("model.json").names), Path("rows.csv").read_text()) == (2, "old")
    assert not list(Path().glob(".*"))


def test_a_refused_folder_is_tried_once(command, monkeypatch):
    tries = []
    refuse(monkeypatch, "mkdir", lambda path, *_: tries.append(path) or True)
    assert (main(command), len(tries)) == (2, 1)


def test_a_draft_lies_in_an_ordinary_folder(command, monkeypatch):
    Path("plain").mkdir()
    modes = set()
    refuse(monkeypatch, "replace", lambda draft, _: modes.add(draft.parent.stat().st_mode))
    assert main(command) == 0
    assert modes == {Path("plain").stat().st_mode}


def test_a_stopped_workbook_closes_its_files(command, monkeypatch):
    run, sheets = rock.cluster(rock.read("in.csv"), "ward", n_clusters=2), []

    def stop(sheet, *_):
        sheets.append(sheet)
        raise KeyboardInterrupt

    monkeypatch.setattr(xlsxwriter.worksheet.Worksheet, "freeze_panes", stop)
    with pytest.raises(KeyboardInterrupt):
        run.export("rows.xlsx")
    assert sheets[0].row_data_fh.closed
