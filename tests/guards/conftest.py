from types import SimpleNamespace

import pytest

import rock
from tests.guards import generated


def delivered(case, folder):
    """The case clustered with no further option, and every file that can be made of it."""
    run = rock.cluster(case.read(folder), n_clusters=3)
    for name in ("rows.csv", "rows.xlsx", "rows.sav"):
        run.export(folder / name)
    run.report(folder / "report.html")
    run.slides(folder / "slides.pptx")
    rock.save_model(run, folder / "model.json")
    if case.earned is None:
        run.typing_tool(folder / "tool.xlsx", questions=10)
    return SimpleNamespace(case=case, run=run, folder=folder)


def seeds(*quick):
    return [pytest.param(seed, marks=() if seed in quick else pytest.mark.slow) for seed in range(8)]


@pytest.fixture(scope="package", params=seeds(1, 2))
def survey(request, tmp_path_factory):
    return delivered(generated.survey(request.param), tmp_path_factory.mktemp("survey"))


@pytest.fixture(scope="package", params=seeds(0))
def sales(request, tmp_path_factory):
    return delivered(generated.sales(request.param), tmp_path_factory.mktemp("sales"))
