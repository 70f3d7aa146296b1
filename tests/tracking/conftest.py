import pytest

import rock
from tests.tracking.surveys import survey


@pytest.fixture(scope="package")
def first():
    return survey(600, 1)


@pytest.fixture(scope="package")
def second():
    return survey(600, 2, first_id=1000)


@pytest.fixture(scope="package")
def run(first):
    data = rock.read(first, hold_back=["region", "age"])
    return rock.cluster(data, "latent-class", n_clusters=3).with_names(["Ants", "Bees", "Cats"])
