import pytest

import rock
from rock._study.packing import Packed
from tests.studies.samples import SURVEY


@pytest.fixture(scope="session")
def run():
    data = rock.read(SURVEY, name="survey.csv", class_column="group")
    return rock.cluster(data, "rock", n_clusters=2, theta=0.5).with_names({0: "Tea people"})


@pytest.fixture(scope="session")
def packed(run):
    return Packed.showing(run.solution)
