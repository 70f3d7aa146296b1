"""What each release computed and stored comes back. Its record was written by it, and is never edited."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest

import rock
from tests.promises import observing

RECORDS = {
    path.stem: json.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("release-*"))
}
UPGRADE_STEPS = {
    "rock": {"leave_one_out": False},
    "kmeans": {"use_order": False},
    "ward": {"use_order": False},
}
"""The former defaults, which CHANGELOG.md tells a program to pass."""


def recorded(part):
    cases = [
        (release, n, one) for release, record in RECORDS.items() for n, one in enumerate(record.get(part, ()))
    ]
    return pytest.mark.parametrize(
        ("files", "saved"), [pytest.param(RECORDS[r]["files"], one, id=f"{r}-{n}") for r, n, one in cases]
    )


@recorded("labels")
def test_fixed_settings_keep_their_labels(files, saved):
    name, method, parameters, old = saved
    if "sample_size" in parameters:
        pytest.skip("Samples are drawn from another stream since 1.1. CHANGELOG.md says why.")
    data = observing.load(name)
    new = observing.as_text(rock.cluster(data, method, **UPGRADE_STEPS.get(method, {}) | parameters).labels)
    # A row without any value joined a cluster in 1.0, which was wrong.
    filled = np.flatnonzero(data.items.sizes)
    assert [new[row] for row in filled] == [old[row] for row in filled]


@recorded("settings")
def test_saved_settings_read_a_file_as_they_did(files, saved):
    beside = {role: files[name].encode() for role, name in saved.get("beside", {}).items()}
    settings = rock.Settings.from_json(saved["settings"])
    assert rock.Settings.from_json(settings.to_json()) == settings
    assert observing.items_of(rock.read(files[saved["file"]].encode(), settings, **beside)) == saved["items"]


@recorded("models")
def test_saved_models_label_rows_as_they_did(files, saved, tmp_path):
    (tmp_path / "model.json").write_text(saved["model"], encoding="utf-8")
    (tmp_path / "new.csv").write_text(files[saved["file"]], encoding="utf-8")
    labels = rock.load_model(tmp_path / "model.json").predict(tmp_path / "new.csv")
    assert observing.as_text(labels) == saved["labels"]


@recorded("studies")
def test_saved_studies_open_whole_and_can_be_saved_again(files, saved, tmp_path):
    content = base64.b64decode(saved["study"])
    pins = [rock.load_study(content, pin=number + 1) for number in range(len(saved["pins"]))]
    (run := rock.load_study(content)).save(tmp_path / "again.rock")
    opened = [run, rock.load_study(tmp_path / "again.rock"), *pins]
    for run, old in zip(opened, [saved["shown"], saved["shown"], *saved["pins"]], strict=True):
        new = observing.shown(run)
        assert new | {"parameters": {name: new["parameters"][name] for name in old["parameters"]}} == old


def test_the_record_has_a_model_of_every_kind():
    rules = [json.loads(saved["model"])["model"]["rule"] for saved in RECORDS["release-1.0"]["models"]]
    assert len({(rule["family"], rule["kind"]) for rule in rules}) == 9
