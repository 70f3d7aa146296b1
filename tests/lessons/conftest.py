import warnings

import pytest

import rock


@pytest.fixture(autouse=True)
def _k_need_not_be_reached():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rock.RockWarning)
        yield
