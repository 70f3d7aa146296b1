"""What rock cluster and rock label write, and what they refuse."""

import errno
import gzip
import json
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import rock
from rock._io.streaming import spool
from rock._model import labelling
from tests.scale.files import KIND, ROWS, SAVED, csv, parquet, survey, write

pytestmark = pytest.mark.usefixtures("small_chunks")

ROCK = (*KIND, "--theta", 0.4, "-k", 3, "--goodness", "balanced", "--sample-size", 200)
WAYS = ("--stream", "--no-stream")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    data = rock.read(csv(survey()).encode(), class_column="kind")
    run = rock.cluster(data, "rock", n_clusters=3, theta=0.4, goodness="balanced", sample_size=200)
    rock.save_model(run, path := tmp_path_factory.mktemp("model") / "model.json", ["one", "two", "three"])
    return path


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "data.csv", csv(survey()))


def table(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def test_cluster_writes_rows_report_and_model(command, data, tmp_path):
    status, out, err = command(
        "cluster", data, *ROCK, "-o", "r.csv", "--report", "r.html", "--save", "m.json"
    )
    assert status == 0
    assert "3 clusters in 1,500 rows" in out
    assert "Separate groups." in err
    rows, names = table("r.csv"), rock.load_model("m.json").names
    pd.testing.assert_frame_equal(rows.iloc[:, :-2], table(data))
    assert dict(zip(rows["cluster"], rows["cluster name"], strict=True))["1"] == names[1]
    assert "data.csv" in (tmp_path / "r.html").read_text()
    assert listing(tmp_path) == ["data.csv", "m.json", "r.csv", "r.html"]


@pytest.mark.slow
def test_a_streamed_report_says_that_it_is_of_the_sample(command, data, tmp_path):
    assert command("cluster", data, *ROCK, "--stream", "--report", "r.html")[0] == 0
    assert "a sample of 200 of 1,500 rows" in (tmp_path / "r.html").read_text()


def test_a_workbook_has_every_row_even_if_streaming_is_asked_for(command, data):
    assert command("cluster", data, *ROCK, "--stream", "-o", "r.XLSX")[0] == 0
    with Path("r.XLSX").open("rb") as file:
        assert openpyxl.load_workbook(file, read_only=True)["Rows"].max_row == ROWS + 1


def test_json_says_whether_there_is_structure(command, data, tmp_path):
    found = json.loads(command("cluster", data, *ROCK, "--json")[1])
    assert (found["verdict"], found["has_structure"], found["warnings"]) == ("separate", True, [])
    noise, _ = rock.datasets.make_table(400, noise=1, n_attributes=8)
    found = json.loads(command("cluster", write(tmp_path / "noise", csv(noise)), "-k", 3, "--json")[1])
    assert (found["verdict"], found["has_structure"]) == ("none", False)
    assert any("no more structure" in warning for warning in found["warnings"])


@pytest.mark.parametrize("way", WAYS)
def test_formulas_are_guarded_and_counted_unless_raw(command, model, tmp_path, way):
    path = write(tmp_path / "data.csv", csv(survey().assign(note=["=1+1", "-5", "a"] * (ROWS // 3))))
    for words in (("cluster", path, *ROCK, "--ignore", "note"), ("label", model, path)):
        assert "500 cells look like formulas" in command(*words, way, "-o", "r.csv")[2]
        assert set(table("r.csv")["note"]) == {"'=1+1", "-5", "a"}
        assert "formulas" not in command(*words, way, "-o", "r.csv", "--raw")[2]
        assert set(table("r.csv")["note"]) == {"=1+1", "-5", "a"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("-o", "./data.csv"), "is an input"),
        (("--save", "link"), "is an input"),
        (("--settings", "s.json", "--save", "s.json"), "is an input"),
        (("-o", "x", "--report", "./x"), "-o and --report both name"),
        (("--save", "nowhere/m.json"), "does not exist"),
        (("-o", "."), "is a folder"),
        (("-o", "r.parquet"), "cannot be written as .parquet"),
        (("--similarity", "l1", "--save", "m.json"), "cannot be saved"),
        (("--theta", 2), "theta must be"),
    ],
)
def test_outputs_and_parameters_are_checked_before_the_file_is_read(command, tmp_path, words, message):
    (tmp_path / "link").symlink_to(write(tmp_path / "data.csv", b"\0\1\2 no data"))
    write(tmp_path / "s.json", "{}")
    status, _, err = command("cluster", "data.csv", *ROCK, *words)
    assert (status, message in err) == (2, True), err
    assert listing(tmp_path) == ["data.csv", "link", "s.json"]


@pytest.mark.parametrize("kind", ["plain", "gzip", "utf-16", "windows", "untidy", "line breaks"])
def test_label_gives_the_same_clusters_however_the_rows_are_saved(command, model, tmp_path, kind):
    path = write(tmp_path / "new", SAVED[kind][0]())
    for way in WAYS:
        assert command("label", model, path, way, "-o", f"r{way}.csv")[0] == 0
    assert Path("r--stream.csv").read_bytes() == Path("r--no-stream.csv").read_bytes()
    if kind != "line breaks":
        expected = rock.load_model(model).predict(survey())
        assert pd.read_csv("r--stream.csv")["cluster"].tolist() == expected.tolist()


@pytest.mark.parametrize("way", WAYS)
def test_label_counts_unseen_values_and_lacking_columns(command, model, tmp_path, way):
    new = survey().drop(columns=["a3", "kind"]).iloc[:, ::-1].copy()
    new.loc[[5, 700, 1400], "a1"], new.loc[[5, 900], "town"] = "v9", "Basel"
    status, out, err = command(
        "label", model, write(tmp_path / "new", csv(new)), way, "-o", "r.csv", "--json"
    )
    found = json.loads(out)
    assert (status, found["rows"], found["names"]) == (0, ROWS, ["one", "two", "three"])
    assert (found["unseen"], found["lacking"]) == ({"a1 = v9": 3, "town = Basel": 2}, ["a3"])
    assert (found["unseen_rows"], found["unseen_cells"]) == (4, 5)
    assert [*found["sizes"], found["outliers"]] == [
        (table("r.csv")["cluster"] == n).sum() for n in ("0", "1", "2", "-1")
    ]
    assert "4 rows hold values that the model has not seen" in err
    assert err.count("“a3”") == 1


def test_label_takes_a_folder_a_pattern_or_several_files(command, model, data, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    write(folder / "a.csv", csv(survey()[:500]))
    write(folder / "b.csv", csv(survey()[500:900].iloc[:, ::-1].assign(extra="x;=1")))
    write(folder / "c.parquet", parquet(survey()[900:]))
    write(folder / "_SUCCESS", "no data")
    command("label", model, data, "-o", "whole.csv")
    for files in (["parts"], ["parts/[a-c].*"], ["parts/a.csv", "parts/b.csv", "parts/c.parquet"]):
        status, out, _ = command("label", model, *files, "-o", "r.csv")
        assert (status, out.splitlines()[0]) == (0, "Labelled 1,500 rows in 3 files")
        rows, same = table("r.csv"), ["number", "town", "cluster", "cluster name"]
        pd.testing.assert_frame_equal(rows[same], table("whole.csv")[same])
        assert [Path(name).name for name in rows["file"][[0, 500, 900]]] == ["a.csv", "b.csv", "c.parquet"]
        assert rows["extra"].value_counts().to_dict() == {"": 1100, "x;=1": 400}
    assert listing(tmp_path) == ["data.csv", "parts", "r.csv", "whole.csv"]


@pytest.mark.parametrize("way", WAYS)
def test_files_without_rows_are_passed_over_with_a_note(command, model, data, tmp_path, way):
    empty = [
        write(tmp_path / "a", ""),
        write(tmp_path / "b", csv(survey()[:0])),
        write(tmp_path / "c", parquet(survey()[:0])),
    ]
    status, _, err = command("label", model, "a", "b", "c", data, way, "-o", "r.csv")
    assert (status, len(table("r.csv"))) == (0, ROWS), err
    assert "In “a”, “b” and “c”: There are no rows." in err
    assert "None of the files has any rows" in command("label", model, *empty, way, "-o", "r.csv")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("MODEL", "*.txt", "-o", "r.csv"), "There is no file in *.txt"),
        (("MODEL", "gone.csv", "-o", "r.csv"), "Could not open gone.csv"),
        (("data.csv", "MODEL", "-o", "r.csv"), "not a saved ROCK model"),
        (("MODEL", ".", "-o", "data.csv"), "is an input"),
        (("MODEL", "data.csv", "-o", "MODEL"), "is an input"),
        (("MODEL", "data.csv", "-o", "r.xlsx"), "writes CSV"),
        (("MODEL", ".", "-o", "r.csv"), "In other.csv: The file has none of the columns"),
    ],
)
def test_label_refuses_clearly(command, model, data, tmp_path, words, message):
    write(tmp_path / "other.csv", "x,y\n" + "a,b\nc,d\n" * 200)
    status, _, err = command("label", *(model if word == "MODEL" else word for word in words))
    assert (status, message in err) == (2, True), err
    assert listing(tmp_path) == ["data.csv", "other.csv"]


def _damaged(change):
    lines = csv(survey()).encode().split(b"\n")
    lines[1233] = change(lines[1233])
    return b"\n".join(lines)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: _damaged(lambda line: line + b",1,2"), "Line 1,234 has 13 cells"),
        (lambda: _damaged(lambda line: b'"' + line), "quotation mark on line 1,234"),
        (lambda: _damaged(lambda line: line + "éééééé".encode() + b"\xfc"), "Line 1,234 is not utf-8 text"),
        (lambda: _damaged(lambda line: line + b"x" * 200_000), "A cell on line 1,234"),
        (lambda: gzip.compress(csv(survey()).encode())[:-2000], "file, after line 1,"),
        (lambda: parquet(survey())[:-100], "Parquet file is damaged"),
    ],
)
def test_a_bad_line_deep_in_the_file_is_named_and_nothing_is_written(
    command, model, tmp_path, content, message
):
    path, earlier = write(tmp_path / "data", content()), write(tmp_path / "r.csv", "earlier")
    for words in (("cluster", path, *ROCK, "--save", "m.json"), ("label", model, path)):
        status, _, err = command(*words, "--stream", "-o", "r.csv")
        assert (status, message in err) == (2, True), err
        assert (listing(tmp_path), earlier.read_text()) == (["data", "r.csv"], "earlier")


@pytest.mark.parametrize(
    ("owner", "name"), [(spool.pickle, "dump"), (labelling, "write_csv")], ids=["temporary file", "output"]
)
def test_a_full_disk_leaves_nothing(command, model, data, tmp_path, monkeypatch, owner, name):
    real, calls = getattr(owner, name), []

    def fill_up(*arguments, **options):
        calls.append(None)
        if len(calls) > 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, fill_up)
    status, _, err = command("label", model, data, "--stream", "-o", "r.csv")
    assert (status, "No space left on device. Nothing was saved" in err) == (2, True), err
    assert listing(tmp_path) == ["data.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process at once")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_nothing(command, model, data, tmp_path, monkeypatch, number):
    real = labelling.write_csv

    def interrupted(*arguments, header, **options):
        if not header and not sent:
            sent.append(listing(tmp_path))
            signal.raise_signal(number)
        return real(*arguments, header=header, **options)

    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 1)
    monkeypatch.setattr(labelling, "write_csv", interrupted)
    monkeypatch.setattr("rock._model.clustering.write_csv", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    for words in (("cluster", data, *ROCK, "--save", "m.json"), ("label", model, data)):
        sent = []
        assert command(*words, "--stream", "-o", "r.csv")[::2] == (130, "rock: Stopped.\n")
        assert len(sent[0]) > 1
        assert listing(tmp_path) == ["data.csv"]
    signal.signal(signal.SIGINT, before)


@pytest.mark.slow
def test_labelling_does_not_import_scikit_learn(model, data, tmp_path):
    code = (
        "import sys, rock, rock._cli; rock.load_model(sys.argv[1]).predict(sys.argv[2]);"
        "status = rock._cli.main(['label', *sys.argv[1:]]); sys.exit(status or 'sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, model, data, "-o", tmp_path / "r.csv"], check=True)
