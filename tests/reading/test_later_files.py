"""Saved settings pin what they know, and what is new in a later file is inferred as in a plain read."""

import numpy as np
import pandas as pd
import pytest

import rock
from rock import Settings, read
from rock._cli import main
from tests.reading.samples import facts, item_sets, roles


def wave(seed, rows=240):
    rng = np.random.default_rng(seed)
    group = rng.integers(0, 2, rows)
    answers = {f"Q1_{n}": np.clip(2 + 2 * group + rng.integers(-1, 2, rows), 1, 5) for n in range(1, 6)}
    return pd.DataFrame(
        {**answers, "spend": rng.integers(10, 110, rows), "region": rng.integers(1, 10, rows)}
    )


def as_file(frame):
    return frame.to_csv(index=False).encode()


FIRST, SECOND = wave(0), wave(1).assign(weight=np.linspace(0.3, 1.7, 240).round(3), shoe="big")
SECOND.loc[:19, ["Q1_1", "spend"]] = 99, 999
SECOND.loc[:99, "shoe"] = "small"
SAVED = Settings.from_json(read(as_file(FIRST)).settings.to_json())


@pytest.mark.parametrize("use", [{}, {"hold_back": "spend"}])
def test_new_codes_and_a_new_weight_are_found_as_in_a_plain_read(use):
    saved = read(as_file(FIRST), **use).settings
    later, plain = read(as_file(SECOND), saved), read(as_file(SECOND), **use)
    assert facts(later, "stray codes") == facts(plain, "stray codes")
    assert facts(later, "stray codes").tally == {"99": 20, "999": 20}
    assert np.nanmax({**later.items.numbers, **later.held_back_numbers}["spend"]) < 110
    assert later.weights.tolist() == SECOND.weight.tolist()
    assert facts(later, "set aside").names == ("shoe",)
    assert [c.edges for c in later.settings.columns[:7]] == [c.edges for c in saved.columns]
    assert read(as_file(SECOND), later.settings).digest == later.digest


def test_a_row_gives_the_same_items_alone_as_in_its_file():
    whole = item_sets(read(as_file(SECOND), SAVED))
    assert [item_sets(read(as_file(SECOND.iloc[[row]]), SAVED))[0] for row in (0, 30)] == [
        whole[0],
        whole[30],
    ]


def test_an_answer_of_the_first_file_is_never_a_code():
    """Alone, these rows would show 99 to be far from the other amounts."""
    few = FIRST.head(12).assign(spend=[*range(10, 21), 99])
    assert facts(read(as_file(few)), "stray codes").tally == {"99": 1}
    assert facts(read(as_file(few), SAVED), "stray codes") is None


def test_the_user_can_keep_the_codes_and_refuse_the_weight():
    later = read(as_file(SECOND), SAVED, stray_missing=False, weight=None)
    assert (later.weights, facts(later, "stray codes")["are_missing"]) == (None, False)
    assert "Q1_1 = 99" in item_sets(later)[0]
    assert read(as_file(SECOND), SAVED, ignore="weight").weights is None


def test_codes_that_the_settings_blank_can_be_kept_after_all():
    kept = read(as_file(SECOND), read(as_file(SECOND)).settings, stray_missing=False)
    assert item_sets(kept) == item_sets(read(as_file(SECOND), stray_missing=False))
    assert item_sets(read(as_file(SECOND), kept.settings, stray_missing=True)) == item_sets(
        read(as_file(SECOND))
    )


def test_a_new_weight_counts_only_in_place_of_a_lacking_one():
    saved = read(as_file(FIRST.assign(w1=SECOND.weight[::-1].tolist())), weight="w1").settings
    assert roles(read(as_file(SECOND.assign(w1=2.5)), saved))["weight"] == "left out"
    later = read(as_file(SECOND), saved)
    assert (later.settings.weight, facts(later, "lacking weight")) == ("weight", None)


def test_codes_in_what_describes_orders_are_found_too():
    def lines(last):
        rows = [(order, item, 1 + order % 5) for order in range(60) for item in "abc"[: 1 + order % 3]]
        return as_file(pd.DataFrame([*rows, (60, "a", last)], columns=["order", "item", "rating"]))

    later = read(lines(99), read(lines(3), hold_back="rating").settings)
    assert later.held_back["rating"].isna().tolist() == [False] * 60 + [True]


@pytest.mark.parametrize("way", ["--stream", "--no-stream"])
def test_a_model_labels_a_code_as_it_does_a_blank(way, tmp_path, capsys):
    model, coded, out = tmp_path / "model.json", tmp_path / "coded.csv", tmp_path / "out.csv"
    rock.save_model(rock.cluster(read(as_file(FIRST)), n_clusters=2), model)
    SECOND.to_csv(coded, index=False)
    main(["label", str(model), str(coded), "-o", str(out), way])
    assert "“999” (20)" in "".join(capsys.readouterr())
    saved, blank = rock.load_model(model), SECOND.replace({"Q1_1": 99, "spend": 999}, np.nan)
    assert pd.read_csv(out)["cluster"].tolist() == saved.predict(blank).tolist()
