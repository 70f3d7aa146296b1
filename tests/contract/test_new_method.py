"""A method that is declared in one place runs everywhere."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
import pytest

import rock
from rock._cli import main
from rock._cluster.clustering import Clustering
from rock._cluster.parameters import ClusterCount, Parameters, SampleSize, Seed, Whole
from rock._cluster.rules import CentroidRule
from rock._cluster.sample import fit_on_sample
from rock._estimators.on_items import OnItems
from rock._export.recipes import command_recipe
from rock._solution.methods import METHODS, RIVAL, RIVALS, Method, register
from tests.ui.tour import start, visit, widget


@dataclass(frozen=True)
class HasItem(Parameters):
    n_clusters: ClusterCount = 2
    rank: Annotated[int, Whole("Rank of the item", "1 is the commonest.", low=1, high=9)] = 1
    sample_size: SampleSize = 10_000
    random_state: Seed = 0


def has_item(sample, parameters):
    item = np.argsort(-sample.points.counts, kind="stable")[parameters.rank - 1]
    labels = sample.points.matrix[:, [item]].toarray().ravel().astype(int)
    return Clustering(labels, CentroidRule.of_clusters(sample.points, labels), parameters)


TOY = Method("toy", "Toy", "Splits the rows by one item.", RIVAL, HasItem, partial(fit_on_sample, has_item))


class Toy(OnItems, HasItem):
    """Only programs that use scikit-learn need this."""

    _method = TOY


@pytest.fixture(autouse=True)
def registered():
    register(TOY)
    yield
    del METHODS["toy"], RIVALS["toy"]


def test_it_runs_on_a_page_with_its_own_control_and_address():
    app = start()
    widget(app.selectbox, "The method beside ROCK").select("toy").run()
    widget(app.number_input, "Rank of the item").set_value(4).run()
    assert not app.exception and not app.error
    assert str(app.query_params["rank"]).strip("[']") == "4"
    assert any("Toy" in text.value for text in [*app.markdown, *app.subheader])
    app.button(key="explain-rival").click().run()
    assert visit(app, "clusters") == []


def test_it_runs_on_the_command_line_streamed_or_not_and_is_saved(tmp_path, capsys):
    file, model = tmp_path / "rows.csv", tmp_path / "model.json"
    rock.datasets.make_table(600, 3)[0].to_csv(file, index=False)
    command = [
        "cluster",
        str(file),
        "--method",
        "toy",
        "--sample-size",
        "200",
        "--json",
        "--save",
        str(model),
    ]
    run = rock.cluster(rock.read(file), "toy", rank=4, sample_size=200)
    assert (run.labels != rock.cluster(run.dataset, "toy", sample_size=200).labels).any()
    for reading in ("--stream", "--no-stream"):
        assert main([*command, "--rank", "4", reading]) == 0
        printed = json.loads(capsys.readouterr().out)
        assert (printed["parameters"]["rank"], printed["sizes"]) == (
            4,
            run.solution.contingency.sizes.tolist(),
        )
        assert rock.load_model(model).predict(file).tolist() == run.labels.tolist()
    assert "--rank 4" in command_recipe(run.solution).code
    assert main([*command, "--rank", "10"]) == 2
    assert "rank must be a whole number from 1 to 9" in capsys.readouterr().err


def test_it_has_an_estimator_and_is_kept_in_a_study(tmp_path):
    run = rock.cluster(rock.datasets.load("zoo"), "toy", rank=4)
    run.save(tmp_path / "toy.rock")
    opened = rock.load_study(tmp_path / "toy.rock")
    assert repr(opened.estimator) == "Toy(rank=4)"
    assert Toy(rank=4).fit_predict(run.dataset).tolist() == opened.labels.tolist() == run.labels.tolist()
