"""What a user's type checker sees."""

import re

import pytest

import rock

PROGRAM = """import rock
rock.Rock(theta=0.5).fit([{1}]).labels_.max()
rock.Rock(thetta=0.5)
rock.projected.Harp(n_clusters="two")
rock.cluster(rock.read("survey.csv")).lables
rock.Rokc
"""


@pytest.mark.slow
def test_a_type_checker_catches_misspelt_names(request, tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(request.config.rootpath)  # For the project's settings, and its cache.
    (tmp_path / "program.py").write_text(PROGRAM)
    printed = api.run([str(tmp_path / "program.py")])[0]
    assert re.findall(r"program.py:(\d+): error", printed) == ["3", "4", "5", "6"]


def test_every_public_name_is_both_typed_and_loaded():
    assert set(rock.__all__) == set(rock._HOMES)
