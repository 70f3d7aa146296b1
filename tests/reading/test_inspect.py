import json
from argparse import ArgumentParser

import pytest

from rock import RockError, Settings
from rock._cli import inspect
from rock._cli.reading_options import settings_from
from tests.reading.samples import baskets, csv, survey


def arguments(*words):
    parser = ArgumentParser()
    inspect.add_arguments(parser)
    return parser.parse_args(map(str, words))


@pytest.fixture
def run(tmp_path, capsys):
    def run(data, *words):
        (tmp_path / "a.csv").write_bytes(data)
        inspect.run(arguments(tmp_path / "a.csv", *words))
        return capsys.readouterr().out

    return run


def test_json_lists_every_column(run):
    result = json.loads(run(csv(survey()), "--json", "--class", 3, "--ignore", "price"))
    assert (result["layout"], result["rows"], result["items"]) == ("table", 40, 11)
    assert [(column["role"], column["distinct"]) for column in result["columns"][:3]] == [
        ("left out", 40),
        ("category", 3),
        ("class", 3),
    ]


def test_text_shows_roles_reasons_and_items(run):
    printed = run(csv(survey()).replace(b"red", b"r\x1b[2Jed"))
    assert printed.startswith("a.csv: a table, 40 rows, 18 distinct items\n")
    assert "(an id or name)" in printed
    assert "\x1b" not in printed
    assert "Commonest items:" in run(csv(baskets()))


def test_saved_settings_apply_and_options_win(run, tmp_path):
    saved = tmp_path / "settings.json"
    run(csv(survey()), "--bins", 2, "--save-settings", saved)
    assert json.loads(run(csv(survey()), "--json", "--settings", saved))["items"] == 16
    assert json.loads(run(csv(survey()), "--json", "--settings", saved, "--bins", 3))["items"] == 17
    with pytest.raises(RockError, match="is an input"):
        run(csv(survey()), "--save-settings", tmp_path / "a.csv")
    with pytest.raises(RockError, match="Could not open the settings"):
        run(csv(survey()), "--settings", tmp_path / "none.json")


def test_options_become_settings():
    words = "f --no-header --separator tab --missing x --missing y"
    words += " --role a=b=held-back --keep-case-in c --split d=/"
    assert settings_from(arguments(*words.split())) == Settings(
        header=False,
        separator="\t",
        missing=["x", "y"],
        columns={
            "c": {"keep_case": True},
            "d": {"role": "multi-select", "separator": "/"},
            "a=b": "held back",
        },
    )
