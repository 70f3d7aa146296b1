"""An estimator reads numbers and tick boxes rightly, and samples fairly, with no option."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rock
from rock._cli import main


def blobs(n=300, seed=0):
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=n)
    centres = np.array([[0, 0, 9, 4], [8, 1, 0, 9], [3, 9, 3, 0]])
    return pd.DataFrame(centres[groups] + rng.normal(size=(n, 4))).add_prefix("x").round(3), groups


@pytest.mark.parametrize("form", [pd.DataFrame, np.array, lambda table: (10 * table).round().astype(int)])
def test_continuous_columns_are_numbers(form):
    (table, groups), (new, new_groups) = blobs(), blobs(seed=1)
    model = rock.AutoRock(3).fit(form(table))
    assert model.warnings_ == []
    assert adjusted_rand_score(groups, model.labels_) == 1
    again = pickle.loads(pickle.dumps(model)).recut(2).recut(3)
    assert again.predict(form(table)).tolist() == model.labels_.tolist()
    assert adjusted_rand_score(new_groups, again.predict(form(new))) == 1
    assert again.predict_proba(form(new)[:1]).argmax() == model.predict(form(new))[0]


def test_estimators_sweeps_and_runs_agree_on_numbers():
    table, groups = blobs()
    run = rock.cluster(table, n_clusters=5)
    assert rock.AutoRock(5).fit_predict(table).tolist() == run.labels.tolist()
    assert run.estimator.predict(table).tolist() == run.labels.tolist()
    for thetas in ("auto", [0.4]):
        assert rock.sweep(table, thetas, [3]).equals(rock.sweep(rock.read(table), thetas, [3]))
    pipeline = make_pipeline(StandardScaler(), rock.AutoRock(3)).fit(table)
    assert adjusted_rand_score(groups, pipeline.predict(table)) == 1


def test_codes_and_ids_stay_categories():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"q": rng.integers(11, size=200), "zip": rng.integers(1000, 1030, 200), "id": range(200)}
    )
    table["town"] = pd.Categorical(rng.integers(40, size=200))
    assert rock.AutoRock(2).fit(table).best_params_["similarity"] == "jaccard"
    assert rock.AutoRock(2).fit(table.assign(age=table["zip"])).best_params_["similarity"] == "ordered"


def test_a_cell_that_is_no_number_does_not_spoil_its_row():
    model = rock.AutoRock(3).fit(table := blobs()[0])
    new = table.head(3).astype(object)
    new.iloc[:, 0] = [None, "refused", np.inf]
    with pytest.warns(rock.RockWarning, match="refused"):
        assert model.predict(new).tolist() == model.labels_[:3].tolist()


def test_ticks_written_as_text_count_as_ones_do():
    rng = np.random.default_rng(3)
    groups = rng.integers(3, size=400)
    ticked = rng.random((400, 12)) < np.where(np.arange(12) % 3 == groups[:, None], 0.85, 0.1)
    noise = pd.DataFrame(rng.choice(list("abc"), (400, 3))).add_prefix("noise ")
    as_text = pd.DataFrame(np.where(ticked, "Yes", None)).add_prefix("box ").join(noise)
    as_ones = pd.DataFrame(ticked.astype(int)).add_prefix("box ").join(noise)
    model = rock.AutoRock().fit(as_text)
    assert (model.n_clusters_, model.has_structure_) == (3, True)
    assert adjusted_rand_score(groups, model.labels_) > 0.9
    assert model.predict_proba(as_text) == pytest.approx(
        rock.AutoRock().fit(as_ones).predict_proba(as_ones), abs=0.02
    )


def simulated(seed, n=3000):
    rng = np.random.default_rng(seed)
    groups = rng.choice(3, n, p=[0.4, 0.3, 0.3])
    cells = np.where(rng.random((n, 10)) < 0.85, groups[:, None], rng.integers(3, size=(n, 10)))
    return pd.DataFrame(np.array(list("abc"))[cells]).add_prefix("q"), groups


@pytest.mark.parametrize("seed", [0, 1, 42])
def test_data_simulated_from_the_same_seed_is_sampled_fairly(seed):
    table, groups = simulated(seed)
    model = rock.AutoRock(sample_size=400, random_state=seed).fit(table)
    assert np.bincount(groups[model.sample_indices_]) / 400 == pytest.approx([0.4, 0.3, 0.3], abs=0.08)
    assert adjusted_rand_score(groups, model.labels_) > 0.98


def test_a_streamed_file_is_sampled_as_fairly(tmp_path):
    table, groups = simulated(0)
    table.to_csv(tmp_path / "in.csv", index=False)
    options = ["--stream", "--sample-size", "400", "-o", str(tmp_path / "out.csv")]
    assert main(["cluster", str(tmp_path / "in.csv"), *options]) == 0
    assert adjusted_rand_score(groups, pd.read_csv(tmp_path / "out.csv")["cluster"]) > 0.98


def test_a_projected_method_does_not_draw_the_rows_that_were_planted():
    planted = np.random.default_rng(0).choice(3000, 300, replace=False)
    model = rock.projected.Proclus(3, n_dims=5, n_init=1, sample_size=300).fit(simulated(5)[0])
    assert np.isin(model.sample_indices_, planted).mean() < 0.2
