import warnings

import pytest

import rock


@pytest.fixture(autouse=True)
def _only_expected_warnings():
    """Many inputs cannot reach k. Any other warning, such as NumPy's on 0 / 0, is a fault."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("ignore", rock.RockWarning)
        yield


@pytest.fixture(scope="session")
def votes():
    return rock.datasets.load("votes")


@pytest.fixture(scope="session")
def mushroom():
    return rock.datasets.load("mushroom")


@pytest.fixture(scope="session")
def planted():
    """1,500 baskets in five groups, and each one's group."""
    return rock.datasets.make_baskets(1500, 5)
