"""A study's file gives back what was shown, and any damage ends in a RockError."""

import copy
import hashlib
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

import rock
from rock._cli import main
from rock._solution.methods import METHODS
from rock._solution.wording import title_of, warnings_of
from rock._store.format import checksum
from rock._study import actions
from rock._study.cache import Cache
from rock._study.file import from_bytes, study_bytes
from rock._study.packing import MANIFEST
from rock._study.session import Session
from tests.studies.samples import SURVEY

STORED = Path(__file__).parent / "format-1.rock"


def opened(content):
    return Session.opened(from_bytes(content), Cache())


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("auto", {}),
        ("rock", {"theta": 0.4, "goodness": "balanced", "refine": True}),
        ("rock", {"theta": 0.5, "sample_size": 30}),
        ("ward", {"n_clusters": 3}),
        ("harp", {"n_clusters": 2}),
        ("clique", {}),
    ],
)
def test_a_run_comes_back_and_the_controls_ask_for_it(run, tmp_path, method, parameters):
    made = rock.cluster(run.dataset, method, **parameters).with_names({0: "=1+1 <b>"})
    made.save(path := tmp_path / "s.rock")
    back = rock.load_study(path)
    for told in (title_of, warnings_of):
        assert told(back.solution) == told(made.solution)
    assert back.labels.tolist() == made.labels.tolist()
    assert list(back.names) == list(made.names)
    assert back.solution.contingency.ari == made.solution.contingency.ari
    pd.testing.assert_frame_equal(back.dataset.original, made.dataset.original)
    session = opened(path.read_bytes())
    assert session.shown[session.study.focus].labels.tolist() == made.labels.tolist()
    written = session.packed().body.shown[session.study.focus].request.parameters
    assert written == METHODS[method].defaults() | parameters


def test_a_table_in_memory_and_a_second_file_are_kept(tmp_path):
    table = pd.read_csv(io.BytesIO(SURVEY))
    classes = table[["id", "group"]].to_csv(index=False).encode()
    for data in (
        rock.read(table),
        rock.read(table.drop(columns="group").to_csv(index=False).encode(), classes=classes),
    ):
        made = rock.cluster(data, "rock", theta=0.4)
        made.save(tmp_path / "s.rock")
        back = rock.load_study(tmp_path / "s.rock")
        assert (back.labels.tolist(), back.solution.contingency.ari) == (
            made.labels.tolist(),
            made.solution.contingency.ari,
        )
        assert list(back.dataset.items.vocabulary.values) == list(data.items.vocabulary.values)


def test_the_command_line_saves_one(tmp_path, capsys):
    (source := tmp_path / "s.csv").write_bytes(SURVEY)
    main(["cluster", str(source), "--theta", "0.4", "--json", "--study", str(tmp_path / "s.rock")])
    source.unlink()
    sizes = json.loads(capsys.readouterr().out)["sizes"]
    assert rock.load_study(tmp_path / "s.rock").solution.contingency.sizes.tolist() == sizes


def with_part(packed, name, content):
    """The shown result with another content for one of its parts, under valid checksums."""
    body, digest = msgspec.to_builtins(packed.body, str_keys=True), hashlib.sha256(content).hexdigest()
    body["shown"]["rock"][name] = digest
    body["parts"].append(digest)
    return sealed(body, packed.parts | {digest: content})


def sealed(body, parts):
    return archive(
        {MANIFEST: json.dumps({"rock_study": 2, "sha256": checksum(body), "study": body}), **parts}
    )


def test_stored_labels_win_over_what_would_be_computed(run, packed):
    other = run.labels.copy()
    other[:6] = 1 - np.maximum(other[:6], 0)
    content = with_part(packed, "labels", other.astype("<i4").tobytes())
    assert rock.load_study(content).labels.tolist() == other.tolist() != run.labels.tolist()
    session = opened(content)
    session.apply("", actions.set_k, "rock", 3)
    session.cache.solution(session.study, session.study.request("rock"))
    session.apply("", actions.set_k, "rock", 2)
    session.cache.clear()
    assert (
        session.cache.solution(session.study, session.study.request("rock")).labels.tolist() == other.tolist()
    )


def test_labels_of_other_rows_are_refused(run, packed):
    reordered = json.dumps(run.dataset.row_ids[::-1].tolist(), separators=(",", ":"))
    with pytest.raises(rock.RockError, match="other rows"):
        rock.load_study(with_part(packed, "row_ids", reordered.encode()))


def test_format_1_opens_whole():
    session, run = opened(STORED.read_bytes()), rock.load_study(STORED)
    study = session.study
    assert (session.title, run.dataset.name, len(run.dataset)) == ("Spring wave", "survey.csv", 60)
    assert (run.method, np.bincount(run.labels).tolist(), run.names[0]) == ("auto", [43, 17], "Tea people")
    assert (run.dataset.classes.name, "region" in run.dataset.held_back) == ("group", True)
    assert (study.choices.n_clusters, study.choices.rival, study.projected.method) == (2, "ward", "harp")
    assert {kind: each.method for kind, each in session.shown.items()}.items() >= {
        ("rock", "auto"),
        ("projected", "harp"),
    }
    pinned = rock.load_study(STORED, pin=1)
    assert (pinned.parameters["theta"], "region" in pinned.dataset.held_back) == (0.6, False)
    assert opened(study_bytes(session.packed())).study == study


def test_pins_keep_the_reading_that_they_were_made_on(run, packed):
    session = opened(study_bytes(packed))
    session.apply("", actions.keep, session.shown["rock"])
    session.apply(
        "", actions.read_as, session.cache.read(session.source, rock.Settings(class_column="region"))
    )
    pin = rock.load_study(content := study_bytes(session.packed()), pin=1)
    assert pin.labels.tolist() == run.labels.tolist()
    assert (pin.dataset.settings.class_column, pin.dataset.classes.name) == ("group", "region")
    with pytest.raises(rock.RockError, match="before it had a result"):
        rock.load_study(content)


def archive(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as opened:
        for name, part in members.items():
            opened.writestr(name, part)
    return content.getvalue()


def test_refusals_name_their_cause(packed):
    whole, first = {MANIFEST: packed.manifest(), **packed.parts}, packed.body.parts[0]
    causes = {
        "not a ROCK study": [SURVEY, b"", archive({"a.csv": SURVEY})],
        "damaged": [study_bytes(packed)[:-40]],
        "newer ROCK": [archive({MANIFEST: b'{"rock_study": 99}'})],
        "checksum": [
            archive(whole | {first: b"other"}),
            archive(whole | {MANIFEST: whole[MANIFEST].replace(b"Tea", b"Pea")}),
        ],
        "missing": [archive({MANIFEST: whole[MANIFEST]})],
        "another way": [archive(whole, zipfile.ZIP_BZIP2)],
        "more parts": [archive(dict.fromkeys(map(str, range(10_001)), b""))],
    }
    for cause, contents in causes.items():
        for content in contents:
            with pytest.raises(rock.RockError, match=cause):
                rock.load_study(content)


@settings(max_examples=40)
@given(some.data())
def test_damaged_bytes_are_refused_or_change_nothing(run, packed, data):
    content = bytearray(study_bytes(packed))
    start = data.draw(some.integers(0, len(content) - 1))
    content[start : start + data.draw(some.integers(0, 8))] = data.draw(some.binary(max_size=8))
    try:
        back = rock.load_study(bytes(content))
    except rock.RockError:
        return
    assert (back.labels.tolist(), back.names) == (run.labels.tolist(), run.names)


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


@settings(max_examples=40)
@given(some.data(), some.sampled_from([None, -1, 10**30, 0.5, "", "../x", [], [[]], {}, {"x": 1}, True]))
def test_any_value_under_a_valid_checksum_gives_a_result_or_a_refusal(run, packed, data, value):
    body = copy.deepcopy(msgspec.to_builtins(packed.body, str_keys=True))
    clustering = json.loads(packed.parts[body["shown"]["rock"]["clustering"]])
    every = list(places(damaged := data.draw(some.sampled_from([body, clustering]))))
    holder, key = every[data.draw(some.integers(0, len(every) - 1))]
    holder[key] = value
    try:
        back = rock.load_study(
            sealed(body, packed.parts)
            if damaged is body
            else with_part(packed, "clustering", json.dumps(clustering).encode())
        )
    except rock.RockError:
        return
    assert back.labels.tolist() == run.labels.tolist()
    assert len(back.names) == back.n_clusters


UNDER_A_CAP = """
import resource, sys, psutil, rock
rock.load_study
cap = psutil.Process().memory_info().vms + 300_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        rock.load_study(path)
    except rock.RockError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_small_files_that_unpack_to_a_great_size_are_refused_under_a_cap(packed, tmp_path):
    first = packed.body.parts[0]
    huge = io.BytesIO()
    with zipfile.ZipFile(huge, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as opened:
        opened.writestr(MANIFEST, packed.manifest())
        with opened.open(first, "w") as part:
            for _ in range(101):
                part.write(bytes(10_000_000))
    understated = huge.getvalue().replace((1_010_000_000).to_bytes(4, "little"), (99).to_bytes(4, "little"))
    contents = [huge.getvalue(), understated, archive({MANIFEST: b"[" + b"[]," * 20_000_000 + b"[]]"})]
    for number, content in enumerate(contents):
        (tmp_path / str(number)).write_bytes(content)
    command = [sys.executable, "-c", UNDER_A_CAP, *sorted(tmp_path.iterdir())]
    said = subprocess.run(
        command, capture_output=True, text=True, check=True, timeout=120
    ).stdout.splitlines()
    for line, cause in zip(said, ["more than the limit", "damaged", "larger than any"], strict=True):
        assert cause in line
