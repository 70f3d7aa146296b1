"""No label is wrong in silence: saved models, blank rows, lacking columns and changed parameters."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rock
from rock._cli import main
from rock._model.file import model_bytes, parse_model
from rock.projected import Harp
from tests.promises import observing

MERGING = [
    ("rock", {"theta": 0.25}),
    ("rock", {"theta": 0.25, "goodness": "balanced"}),
    *((method, {}) for method in ("centroid", "single", "average", "ward")),
]
CATEGORICAL = [*MERGING, ("auto", {}), ("kmeans", {}), ("latent-class", {})]
FORMAT_2 = Path(__file__).parent / "models-format-2.json"


def blurred(rows=500, seed=0):
    """Opinions on two axes, with no gap between any groups."""
    rng = np.random.default_rng(seed)
    opinions = rng.normal(size=(rows, 2)).repeat(6, axis=1) + rng.normal(size=(rows, 12))
    return pd.DataFrame(np.array(["x", "y", "z"])[np.digitize(opinions, [-0.8, 0.5])]).add_prefix("q")


def reopened(run):
    return parse_model(model_bytes(run.solution))


def shares(labels, run):
    return np.bincount(labels % (run.n_clusters + 1), minlength=run.n_clusters + 1) / len(labels)


def without_twins(run):
    """The rows that have no identical row in another cluster."""
    rows = pd.Series(run.labels).groupby(observing.items_of(run.dataset))
    return (rows.transform("nunique") == 1).to_numpy()


@pytest.mark.parametrize("sample_size", [pytest.param(None, marks=pytest.mark.slow), 250])
@pytest.mark.parametrize(("method", "parameters"), CATEGORICAL, ids=str)
def test_a_model_gives_its_rows_the_clusters_shown_and_new_rows_their_shares(method, parameters, sample_size):
    run = rock.cluster(blurred(), method, n_clusters=3, sample_size=sample_size, **parameters)
    model, judged = reopened(run), without_twins(run)
    assert judged.mean() > 0.95
    assert (model.predict(run.dataset) == run.labels)[judged].all()
    assert abs(shares(model.predict(blurred(2000, 1)), run) - shares(run.labels, run)).max() < 0.08


def test_the_rest_after_a_sample_has_the_samples_shares():
    run = rock.cluster(
        blurred(1500), "rock", n_clusters=3, theta=0.25, goodness="balanced", sample_size=500, random_state=6
    )
    sample = run.estimator.sample_indices_
    rest = np.delete(np.arange(1500), sample)
    inside, by_paper = shares(run.labels[sample], run), run.estimator.rule_.label(run.dataset)[rest]
    assert (
        abs(shares(run.labels[rest], run) - inside).max() < 0.06 < abs(shares(by_paper, run) - inside).max()
    )


@pytest.mark.slow
@pytest.mark.parametrize("parameters", [{"theta": 0.5}, {"theta": 0.4, "goodness": "balanced"}, {}])
def test_a_real_surveys_model_gives_the_clusters_shown(shared, parameters):
    file = shared / "files" / "gss_spending.csv"
    run = rock.cluster(
        rock.read(file, class_column="party"), "rock" if parameters else "ward", n_clusters=3, **parameters
    )
    assert (reopened(run).predict(file) == run.labels)[without_twins(run)].all()


def test_low_agreement_is_kept_and_warned_of(tmp_path, capsys):
    file, model = tmp_path / "rows.csv", tmp_path / "model.json"
    for table, is_low in (
        (blurred(), True),
        (rock.datasets.make_table(300, 6, noise=0.05, outliers=0)[0], False),
    ):
        table.to_csv(file, index=False)
        assert main(["cluster", str(file), "--method", "ward", "-k", "6", "--save", str(model)]) == 0
        assert main(["label", str(model), str(file), "-o", str(tmp_path / f"{is_low}.csv")]) == 0
        told = [line for line in capsys.readouterr().err.splitlines() if "had not seen" in line]
        assert [line.startswith("Warning") for line in told] == [is_low] * 2
        assert (rock.load_model(model).agreement < 0.9) == is_low


@pytest.mark.parametrize("blanks", [pytest.param(10, marks=pytest.mark.slow), 40])
@pytest.mark.parametrize(
    "method", ["auto", "rock", "single", "average", "ward", "kmeans", "latent-class", "harp"]
)
def test_blank_rows_and_rows_of_unseen_values_are_outliers(method, blanks):
    rows = [["Tea", "Walk", "Early", "Cat"], ["Coffee", "Drive", "Late", "Dog"]] * 10 + [[""] * 4] * blanks
    lines = [",".join([str(number), *row]) for number, row in enumerate(rows, 1)]
    run = rock.cluster(
        rock.read("\n".join(["id,drink,travel,rising,pet", *lines]).encode()), method, n_clusters=2
    )
    assert (run.solution.contingency.sizes.tolist(), run.solution.contingency.outliers) == ([10, 10], blanks)
    new = pd.DataFrame({"drink": ["Mate", None, "Tea"], "travel": ["Ski", None, "Walk"]})
    with pytest.warns(rock.RockWarning) as caught:
        assert reopened(run).predict(new).tolist()[:2] == [-1, -1]
    assert any(str(each.message).startswith("2 rows are outliers") for each in caught)
    assert run.estimator.predict(new).tolist()[:2] == [-1, -1]


@pytest.mark.parametrize("method", [rock.Rock, rock.AutoRock, rock.Centroid, Harp])
def test_lacking_columns_are_named_and_a_short_array_is_refused(method):
    table = rock.datasets.load("votes").table.iloc[:100]
    model = method(2).fit(table)
    assert model.n_features_in_ == 16
    with pytest.warns(rock.RockWarning, match="lack") as caught:
        model.predict(table.iloc[:, :7])
    assert sum(name in str(caught[0].message) for name in table.columns[7:]) == 9
    with pytest.raises(rock.RockError, match="15 columns, and 16 were fitted"):
        method(2).fit(table.to_numpy()).predict(table.to_numpy()[:, 1:])


def test_recut_follows_a_changed_parameter():
    table = blurred(200)
    changed = rock.Rock(theta=0.5).fit(table).set_params(theta=0.3).recut(3)
    assert changed.labels_.tolist() == rock.Rock(3, 0.3).fit_predict(table).tolist()


@pytest.mark.parametrize("method", [rock.Rock, rock.AutoRock, rock.Centroid, Harp])
def test_a_cancelled_refit_keeps_the_last_result(method):
    def stop(stage, share):
        raise KeyboardInterrupt

    model = method(2).fit(blurred(80))
    before = dict(vars(model))
    with pytest.raises(KeyboardInterrupt), rock.watch_progress(stop):
        model.fit(blurred(60))
    assert vars(model).keys() == before.keys() and all(vars(model)[name] is before[name] for name in before)


def test_without_a_seed_each_fit_draws_its_own_sample_which_can_be_repeated():
    first, second = (rock.AutoRock(2, sample_size=50, random_state=None).fit(blurred(200)) for _ in range(2))
    assert first.sample_indices_.tolist() != second.sample_indices_.tolist()
    assert rock.Rock(**first.best_params_).fit_predict(blurred(200)).tolist() == first.labels_.tolist()


@pytest.mark.parametrize("weights", [[1] * 9, [-1] + [1] * 9, [np.nan] * 10, [0] * 10, ["a"] * 10])
def test_bad_weights_are_refused(weights):
    with pytest.raises(rock.RockError, match="sample_weight"):
        rock.AutoRock(2).fit(blurred(10), sample_weight=weights)


def test_weights_that_do_not_count_are_warned_of():
    with pytest.warns(rock.RockWarning, match="counts every row once"):
        rock.Rock().fit(blurred(20), sample_weight=np.arange(20))


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        (np.random.default_rng(0).normal(size=(40, 2)), None),
        (blurred(40).assign(age=range(18, 58)), None),
        (blurred(40).to_numpy().tolist(), "rows of a table.*DataFrame"),
        ([["tea", "cat"], ["coffee", "dog"]] * 5, "rows of a table"),
        (blurred(40).assign(town=pd.Categorical(range(40)), scale=[1, 2, 3, 4] * 10), None),
        ([[1, 2, 3], [1, 2, 4], [1, 3, 4], [2, 3, 4], [2, 3, 5], [3, 4, 5]], None),
    ],
)
def test_data_in_a_mistaken_form_is_warned_of(data, warning):
    found = pd.Series(rock.Centroid().fit(data).warnings_, dtype=object)
    assert found.str.contains(warning or "look").sum() == (warning is not None)


def test_projected_methods_see_the_same_items_as_the_others():
    lines = [
        "drinks,pet",
        *["tea;milk,cat", "milk;tea,cat", "beer;wine,", "wine;beer,", "beer,", "tea,dog"] * 10,
    ]
    data = rock.read("\n".join(lines).encode(), columns={"drinks": "multi-select"}, missing_cells="value")
    harp = Harp(2).fit(data)
    encoding, columns = harp.rule_.encoding, harp.rule_.points(data)
    assert columns[:, 0].tolist() == columns[:, 1].tolist()
    assert {each.name for each in encoding.features[:-1]} == {
        f"drinks = {d}" for d in ("tea", "milk", "beer", "wine")
    }
    assert len(encoding.features[-1].levels) == 3 and not np.isnan(columns).any()
    mixed = pd.DataFrame({"a": [True, 1, "x"] * 4, "b": ["p", "q"] * 6})
    assert Harp(2).fit(mixed).rule_.encoding.features[0].levels == ("1", "True", "x")


@pytest.mark.slow
def test_harp_at_a_low_k_gets_advice_that_helps(shared):
    data = rock.read(shared / "files" / "tissue_gene_expression.csv", class_column="y")
    low, higher = (rock.cluster(data, "harp", n_clusters=k) for k in (2, 5))
    assert any("Try a higher k, or a lower outlier cut." in warning for warning in low.warnings)
    assert low.solution.contingency.share_clustered < 0.5 < higher.solution.contingency.share_clustered


def test_stored_models_of_format_2_label_rows_as_they_did(tmp_path):
    stored, kinds = json.loads(FORMAT_2.read_text("utf-8")), set()
    for saved in stored["models"]:
        (tmp_path / "new.csv").write_text(stored["files"][saved["file"]], encoding="utf-8")
        model = parse_model(saved["model"].encode())
        assert observing.as_text(model.predict(tmp_path / "new.csv")) == saved["labels"]
        rule = json.loads(saved["model"])["model"]["rule"]
        kinds |= {rule["kind"], rule.get("general", rule)["kind"]}
    assert len(kinds) == 13
