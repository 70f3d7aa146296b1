"""A streamed file gives what the same file gives in memory."""

import contextlib
import io
import json
import tracemalloc
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rock
from rock._analysis import judged
from rock._analysis.naming import names_of
from rock._analysis.verdict import Verdict, verdict
from rock._data import bins
from rock._data.sampling import draw_sample
from rock._io import formats
from rock._io.streaming import sampling, sources, tallies
from rock._io.streaming.stream import Reading, Stream, opened
from rock._model.clustering import clustered
from tests.scale.files import KIND, ROWS, SAVED, baskets, csv, survey, write

pytestmark = [pytest.mark.usefixtures("small_chunks"), pytest.mark.filterwarnings("ignore::rock.RockWarning")]

ROCK = ("--theta", 0.4, "-k", 3, "--goodness", "balanced", "--sample-size", 200)


@pytest.fixture(autouse=True)
def no_verdict(monkeypatch):
    """It takes longer than all else here."""
    monkeypatch.setattr(
        "rock._analysis.verdict.verdict",
        lambda _: Verdict("separate", "", "", True, [], [], pd.DataFrame(), {}),
    )


def rows_of(name):
    """Names are proposed from the rows in memory, which for a streamed file are the sample."""
    return pd.read_csv(name, dtype=str, keep_default_na=False).drop(columns="cluster name")


def both_ways(command, *words):
    results = []
    for way in ("--no-stream", "--stream"):
        status, out, err = command("cluster", *words, way, "-o", "rows.csv", "--save", "model.json", "--json")
        assert status == 0, err
        assert "read whole" not in err
        model = json.loads(Path("model.json").read_text())["model"]
        sampling = [line for line in err.splitlines() if "random" in line]
        results.append((json.loads(out) | {"sampling": sampling}, rows_of("rows.csv"), model))
    (printed, rows, model), (streamed, streamed_rows, streamed_model) = results
    assert streamed_model["settings"] == model["settings"]
    pd.testing.assert_frame_equal(streamed_rows, rows)
    assert streamed == printed
    assert streamed_model == model
    return printed


@pytest.mark.parametrize(
    "kind",
    [kind if kind in ("untidy", "baskets") else pytest.param(kind, marks=pytest.mark.slow) for kind in SAVED],
)
def test_rows_counts_and_model_are_the_same(command, tmp_path, kind):
    make, options = SAVED[kind]
    printed = both_ways(command, write(tmp_path / "data", make()), *options, *ROCK)
    assert printed["rows"] == ROWS - 250 * (kind == "skipped")
    assert len(printed["sizes"]) >= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [
        ("--method", "auto"),
        ("--method", "ward", "-k", 3),
        ("--theta", 0.4, "-k", 3, "--refine", "--seed", 7),
        ("--theta", 0.6, "-k", 3, "--similarity", "matching"),
        ("--theta", 0.6, "-k", 8, "--missing-cells", "pairwise", "--binning", "width"),
    ],
    ids=lambda words: " ".join(map(str, words)),
)
def test_any_method_gives_the_same(command, tmp_path, method):
    both_ways(command, write(tmp_path / "data", csv(survey())), *KIND, *method, "--sample-size", 200)


@pytest.mark.parametrize("most", [300, 20_000])
def test_names_and_verdict_are_the_same(tmp_path, monkeypatch, most):
    monkeypatch.setattr(judged, "_MOST_ROWS", most)
    path, told = write(tmp_path / "data", csv(survey())), []
    for stream in (False, True):
        reading, choices = Reading(rock.Settings(), stream), {"n_clusters": 4, "sample_size": 100}
        with clustered(path, reading, "ward", choices, keep_rows=False) as result:
            assert (result.solution.streamed is not None) == stream
            told.append((names_of(result.solution), verdict(result.solution)))
    assert told[0] == told[1]


def test_a_file_sorted_by_class_gives_its_classes(command, tmp_path):
    path = write(tmp_path / "data", SAVED["baskets"][0]())
    _, out, _ = command(
        "cluster", path, "--class", 1, "--theta", 0.5, "-k", 4, *ROCK[-2:], "--stream", "--json"
    )
    assert json.loads(out)["ari"] > 0.98


@given(st.text('a,"\n\r é\0', max_size=40), st.sampled_from(", "), st.integers(1, 9))
def test_chunks_are_cut_only_between_rows(text, separator, size):
    def cells(grid):
        return [(int(grid.line_numbers[n]), grid.texts_of(n)) for n in np.flatnonzero(grid.filled)]

    content, settings = f"x\n{text}".encode(), rock.Settings(separator=separator, encoding="utf-8")
    with contextlib.suppress(rock.RockError):
        expected = None
        expected = cells(formats.parse(content, settings).grid)
    with mock.patch.object(sources, "CHUNK_BYTES", size), contextlib.suppress(rock.RockError):
        found = None
        source = sources._Text(io.BytesIO(content), content, settings, float)
        found = [line for _, parse in source.pieces() for line in cells(parse())]
    assert found == expected


def test_notes_count_the_whole_file(tmp_path):
    path, settings = write(tmp_path / "data", SAVED["untidy"][0]()), rock.Settings(class_column="kind")
    whole = [note for note in rock.read(path, settings).notes if not note.startswith("Merged")]
    with opened(path, Reading(settings, stream=True)) as stream:
        assert sorted(stream.notes) == sorted(whole)
    assert sum(note.startswith(("Skipped", "There are fewer", "Read as missing")) for note in whole) == 6


def test_each_truncated_sequence_column_gets_its_own_note(command, tmp_path):
    rng = np.random.default_rng(0)
    letters = {
        name: ["".join(row) for row in rng.choice(list("ACGT"), (ROWS, 9))] for name in ("left", "right")
    }
    settings = rock.Settings(columns={name: {"role": "sequence", "length": 6} for name in letters})
    path, saved = (
        write(tmp_path / "data", csv(survey().assign(**letters))),
        write(tmp_path / "s", settings.to_json()),
    )
    _, _, err = command("cluster", path, "--settings", saved, *ROCK, "--stream")
    for name in letters:
        assert f"In “{name}”, cut {ROWS:,} sequences to 6 positions." in err


def test_weights_scales_and_wording_come_through(tmp_path):
    rng, scale = np.random.default_rng(0), ["Disagree", "Neutral", "Agree"]
    table = survey().assign(weight=rng.uniform(0.2, 3, ROWS).round(3), deviceid="d", _uuid="u")
    table = table.assign(**{f"Q{j}": rng.choice(scale, ROWS) for j in range(3)})
    names, _, rows = csv(table).partition("\n")
    path = write(tmp_path / "data", f"{names}\n{','.join(f'What of {n}?' for n in table)}\n{rows}")
    settings = rock.Settings(weight="weight", columns={"Q1": {"order": scale}})
    whole = rock.read(path, settings)
    with opened(path, Reading(settings, stream=True)) as stream:
        assert stream.settings == whole.settings
        chunks, sample = (
            [stream.chunk(number) for number in stream.numbers],
            stream.take(np.arange(0, ROWS, 7)),
        )
    assert np.concatenate([chunk.weights for chunk in chunks]).tolist() == table["weight"].tolist()
    assert sample.weights.tolist() == table["weight"].tolist()[::7]
    assert sample.schema == chunks[-1].schema == whole.schema
    assert (whole.schema["Q1"].order, whole.schema["Q1"].wording) == (tuple(scale), "What of Q1?")


def test_merged_spellings_are_told(command, tmp_path):
    _, _, err = command("cluster", write(tmp_path / "data", csv(survey())), *KIND, *ROCK, "--stream")
    assert "“Bern” into “bern” in “town”" in err


@pytest.mark.parametrize("binning", ["quantile", "width"])
def test_bins_are_the_same_when_numbers_are_too_many_to_count(tmp_path, monkeypatch, binning):
    monkeypatch.setattr(tallies, "MOST_VALUES", 200)
    monkeypatch.setattr(bins, "MOST_NUMBERS", 200)
    path, settings = write(tmp_path / "data", csv(survey())), rock.Settings(bins=7, binning=binning)
    with opened(path, Reading(settings, stream=True)) as stream:
        assert stream.settings == rock.read(path, settings).settings
        assert any("more than 200 different values" in note and "“income”" in note for note in stream.notes)


def test_a_change_on_top_of_complete_settings_counts_all_rows_again(tmp_path):
    path = write(tmp_path / "data", csv(survey()))
    settings = rock.read(path).settings.changed(bins=9)
    with opened(path, Reading(settings, stream=True)) as stream:
        assert stream.settings == rock.read(path, settings).settings


@pytest.mark.parametrize(("rows", "size"), [(5, 10), (10, 10), (1000, 1), (1000, 130), (1000, 999)])
def test_the_sample_is_the_methods(monkeypatch, rows, size):
    monkeypatch.setattr(sampling, "_BLOCK_ROWS", 64)
    assert sampling.lowest_keys(rows, size, 3).tolist() == draw_sample(rows, size, 3).tolist()


@pytest.mark.parametrize(
    ("content", "options", "reason"),
    [
        (lambda: csv(survey()), ("--method", "proclus", "-k", 3, "--set", "n_dims=3"), "a projected method"),
        (lambda: csv(survey()), ("--theta", 0.5, "--sample-size", "all"), "all rows are to be clustered"),
        (lambda: csv(survey()), ("--theta", 0.5), "all its rows fit in the sample"),
        (
            lambda: (
                "order,item\n" + "".join(f"{n},i{i}\n" for n, (_, b) in enumerate(baskets(300)) for i in b)
            ),
            ROCK,
            "a row of order lines",
        ),
        (
            lambda: "@relation r\n@attribute a {x,y}\n@data\n" + "x\ny\n" * 9,
            ("--theta", 0.5),
            "only delimited",
        ),
    ],
)
def test_what_cannot_be_streamed_is_read_whole_and_says_why(command, tmp_path, content, options, reason):
    status, _, err = command("cluster", write(tmp_path / "data", content()), *options, "--stream")
    assert status == 0
    assert f"read whole, because {reason}" in err


def test_size_decides_whether_a_file_is_streamed(tmp_path):
    path = write(tmp_path / "data", csv(survey()))
    for most, kind in ((path.stat().st_size, rock.Dataset), (path.stat().st_size - 1, Stream)):
        with opened(path, Reading(rock.Settings(), whole_bytes=most)) as data:
            assert isinstance(data, kind)


@pytest.mark.slow
def test_memory_does_not_follow_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_BYTES", 1 << 15)
    monkeypatch.setattr(sampling, "_BLOCK_ROWS", 1 << 10)
    monkeypatch.setattr("rock._io.streaming.stream._BLOCK_BYTES", 1 << 10)
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 1)
    text, peaks = "".join(",".join(map(str, items)) + "\n" for _, items in baskets()), []
    for copies in (1, 14, 34):  # The last two are beyond the draw that names and the verdict come from.
        path, parameters = write(tmp_path / "data", text * copies), {"n_clusters": 4, "sample_size": 200}
        tracemalloc.start()
        with clustered(path, Reading(rock.Settings(), True), "rock", parameters, keep_rows=True) as result:
            peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert result.solution.file_contingency.rows == ROWS * copies
    assert np.diff(peaks)[-1] < 4 * ROWS * 20  # Bytes for each further row.


def test_wide_lines_come_in_larger_chunks(tmp_path, monkeypatch):
    lines = [[f"q{j}" for j in range(60)], *np.random.default_rng(0).choice(["yes", "no"], (600, 60))]
    (path := tmp_path / "wide.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    counts = []
    for usual in (1_000, 10):
        monkeypatch.setattr(sources, "_COLUMNS_OF_A_USUAL_CHUNK", usual)
        with opened(path, Reading(rock.Settings(), stream=True)) as stream:
            counts.append((len(stream), len(stream.numbers)))
    assert counts == [(600, 16), (600, 4)]
