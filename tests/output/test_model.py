import io
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rock
from rock._cli import main
from rock._model.file import model_bytes, parse_model
from rock._solution.methods import METHODS
from rock._store.format import checksum
from tests.explain.runs import slow

FORMAT_1 = Path(__file__).parent / "model-format-1"

pytestmark = pytest.mark.filterwarnings("ignore:Found:rock.RockWarning")


def shop(rows=120, seed=0):
    """Two kinds of customer, in a file with decimal commas, codes, spellings and a missing marker."""
    rng, lines = np.random.default_rng(seed), ["Code;Drink;Extras;Spend;Visits;Score;Kind"]
    for row in range(rows):
        kind = row % 2
        drink = rng.choice([["tea", "tea", "Tea", "unknown"], ["coffee", "coffee", "COFFEE", "tea"]][kind])
        extras = rng.choice([["milk", "milk|honey", "honey"], ["cake", "cake|milk", "honey|cake"]][kind])
        spend, visits = (f"{rng.normal(3 + 5 * kind):.3f}".replace(".", ",") for _ in range(2))
        lines.append(
            f"{['007', '012'][kind]};{drink};{extras};{spend};{visits};{['1,50', '2,00'][kind]};k{kind}"
        )
    return "\n".join(lines).encode()


def read_shop(**choices):
    return rock.read(shop(), class_column="Kind", missing=["unknown"], **choices)


def reopened(run, names=None):
    return parse_model(model_bytes(run.solution, names))


@pytest.fixture(scope="module")
def run():
    return rock.cluster(read_shop(), "rock", theta=0.4, n_clusters=2, refine=True)


@pytest.fixture
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("error", rock.RockWarning)
        yield


@pytest.mark.parametrize(
    "method", ["rock", "kmeans", *slow(*(name for name in METHODS if name not in ("rock", "kmeans")))]
)
def test_every_method_labels_as_its_estimator_does(method):
    needs = {"n_clusters": 2, "n_dims": 2}
    parameters = {name: value for name, value in needs.items() if name in METHODS[method].defaults()}
    data = read_shop(ignore=["Code", "Drink", "Extras", "Score"] * (method == "orclus"))
    run = rock.cluster(data, method, **parameters)
    new = rock.read(shop(seed=1), data.settings)
    model = reopened(run)
    assert (model.method, len(model.names)) == (method, run.n_clusters)
    assert model.predict(new).tolist() == run.estimator.predict(new).tolist()
    assert (model.predict(new).max() >= 0) == (run.n_clusters > 0)


@pytest.mark.parametrize(
    "similarity",
    ["matching", "pairwise", {"Drink": pd.DataFrame(np.eye(2) * 0.5 + 0.5, *[["tea", "coffee"]] * 2)}],
)
def test_similarities_are_kept(similarity):
    run = rock.cluster(read_shop(), "rock", theta=0.6, n_clusters=2, similarity=similarity)
    assert reopened(run).predict(run.dataset).tolist() == run.estimator.predict(run.dataset).tolist()


@pytest.mark.usefixtures("quiet")
def test_a_path_a_dataset_and_a_frame_are_read_as_the_first_file_was(run, tmp_path):
    rock.save_model(run, tmp_path / "shop.json", ["=first", "zweite Größe"])
    model, content = rock.load_model(tmp_path / "shop.json"), shop(30, seed=2)
    (tmp_path / "new.csv").write_bytes(content)
    expected = run.estimator.predict(rock.read(content, run.dataset.settings)).tolist()
    parsed = pd.read_csv(io.BytesIO(content), sep=";", decimal=",")
    assert (parsed["Code"][0], parsed["Score"][0], set(expected)) == (7, 1.5, {0, 1})
    for new in (
        tmp_path / "new.csv",
        str(tmp_path / "new.csv"),
        rock.read(content, bins=7),
        pd.read_csv(io.BytesIO(content), sep=";", dtype=str),
        parsed,
        parsed.iloc[:, ::-1].drop(columns="Kind").rename(columns=str.upper).assign(other=1),
        parsed.assign(Extras=parsed["Extras"].str.split("|")),
    ):
        assert model.predict(new).tolist() == expected
    assert [model.predict(parsed[row : row + 1])[0] for row in range(4)] == expected[:4]
    assert model.names == ("=first", "zweite Größe")


def test_unseen_values_and_lacking_columns_are_counted(run):
    new = pd.DataFrame(
        {"Drink": ["mate", "mate", "tea"], "Extras": ["jam|milk", "cake", None], "Spend": [3, 8, 3]}
    )
    with pytest.warns(rock.RockWarning) as caught:
        labels = reopened(run).predict(new)
    assert labels[0] == labels[2] != labels[1]
    assert [str(warning.message) for warning in caught[:2]] == [
        "The rows lack 2 columns of the model, taken as empty: “Code” and “Visits”.",
        "2 rows hold values that the model has not seen: “Drink = mate” (2) and “Extras = jam” (1).",
    ]


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("layout", ["baskets", "long"])
def test_baskets_are_labelled_from_lists(layout):
    baskets = [["tea", "milk", "jam"], ["tea", "milk"], ["beer", "crisps", "nuts"], ["beer", "nuts"]] * 10
    lines = [f"{order},{item}" for order, basket in enumerate(baskets) for item in basket]
    lines = ["order,item", *lines] if layout == "long" else [",".join(basket) for basket in baskets]
    run = rock.cluster(rock.read("\n".join(lines).encode(), layout=layout), "rock", theta=0.5)
    with pytest.warns(rock.RockWarning, match="^1 row is an outlier, holding no value"):
        found = reopened(run).predict([{"Beer", "nuts"}, [" tea", "MILK", "?"], []])
    assert found.tolist() == [run.labels[2], run.labels[0], -1]


def test_rows_of_another_kind_are_refused(run):
    with pytest.raises(rock.RockError, match="cannot label baskets"):
        reopened(run).predict([{"tea"}])
    with pytest.raises(rock.RockError, match="none of the columns"):
        reopened(run).predict(pd.DataFrame({"x": [1]}))


def test_what_cannot_be_saved_is_refused(run, tmp_path):
    for names in (["one"], "ab", [1, 2]):
        with pytest.raises(rock.RockError, match="a list of 2 texts"):
            rock.save_model(run, tmp_path / "m", names)
    with pytest.raises(rock.RockError, match=r"what rock\.cluster returns"):
        rock.save_model(run.estimator, tmp_path / "m")
    assert not list(tmp_path.iterdir())


def _resealed(content, change):
    top = json.loads(content)
    change(top["model"])
    return json.dumps(top | {"sha256": checksum(top["model"])}).encode()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[:-40], "cut off"),
        (lambda content: content.replace(b'"coffee"', b'"coffe"', 1), "checksum"),
        (lambda content: content.replace(b'"rock_model":', b'"rock_model":9'), "newer ROCK"),
        (lambda content: b"", "not a saved ROCK model"),
        (lambda content: b"\x80\x04\x95 pickled", "not a saved ROCK model"),
        (lambda content: rock.Settings().to_json().encode(), "not a saved ROCK model"),
        (lambda content: _resealed(content, lambda body: body["rule"].update(kind="later")), "later"),
        (
            lambda content: _resealed(content, lambda body: body["rule"]["general"]["weights"].pop()),
            "weights has the wrong shape",
        ),
        (lambda content: _resealed(content, lambda body: body["names"].pop()), "names do not match"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(run, tmp_path, spoil, message):
    (tmp_path / "m").write_bytes(spoil(model_bytes(run.solution)))
    with pytest.raises(rock.RockError, match=message):
        rock.load_model(tmp_path / "m")


def test_a_file_that_an_editor_laid_out_anew_still_opens(run, tmp_path):
    text = json.dumps(
        json.loads(model_bytes(run.solution, ["é", "b"])), indent=2, sort_keys=True, ensure_ascii=False
    )
    (tmp_path / "m").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert rock.load_model(tmp_path / "m").names == ("é", "b")


@pytest.mark.parametrize("kind", ["neighbours", "likelihood", "centroids", "projected"])
def test_files_of_format_1_give_the_labels_that_they_first_gave(kind):
    model = rock.load_model(FORMAT_1 / f"{kind}.json")
    assert model.names == ("first", "second")
    assert (
        model.predict(FORMAT_1 / "rows.csv").tolist() == pd.read_csv(FORMAT_1 / "labels.csv")[kind].tolist()
    )


@pytest.mark.parametrize("stream", ["--stream", "--no-stream"])
def test_labelled_rows_get_weighted_shares(tmp_path, capsys, stream):
    (file := tmp_path / "rows.csv").write_text("a,b,w\n" + "x,x,1\n" * 30 + "y,y,6\n" * 20)
    rock.save_model(rock.cluster(rock.read(file, weight="w"), n_clusters=2), model := tmp_path / "model")
    options = ["-o", str(tmp_path / "out.csv"), "--weight", "w", stream, "--json"]
    assert main(["label", str(model), str(file), *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["sizes"], printed["shares"]) == ([30, 20], [0.2, 0.8])
