"""One study gives one deck, whichever way it is opened."""

import pytest
from pptx import Presentation

import rock
from rock._export.files import slides_bytes
from rock._study import actions
from rock._study.cache import Cache
from rock._study.file import study_bytes
from rock._study.packing import Packed
from rock._study.study import Study
from tests.output.office import template
from tests.tracking.surveys import survey

pytestmark = pytest.mark.slow


def told(path):
    deck = Presentation(path)
    return deck.slide_width, [slide.part.blob for slide in deck.slides]


def test_a_loaded_study_gives_the_dashboards_deck_and_keeps_it_when_saved_again(tmp_path):
    run = rock.cluster(rock.read(survey(300, 1), hold_back=["region", "age"]), n_clusters=3)
    study, cache = actions.check(Study.showing(run.solution), run.solution), Cache()
    study = actions.set_brief(study, title="Our shoppers", template=template(), describe_by=("region",))
    opinions = study.second_opinions(run.solution, lambda request: cache.solution(study, request))
    (tmp_path / "page.pptx").write_bytes(slides_bytes(run.solution, study.brief, opinions))
    loaded = rock.load_study(study_bytes(Packed.of(study, {study.focus: run.solution})))
    loaded.save(tmp_path / "again.rock")
    for each in (loaded, rock.load_study(tmp_path / "again.rock")):
        each.slides(tmp_path / "library.pptx")
        width, slides = told(tmp_path / "library.pptx")
        assert (width, slides) == told(tmp_path / "page.pptx")
        assert b"Our shoppers" in slides[0] and b"3 of 3 clusters" in b"".join(slides)
    loaded.merge([0, 1]).slides(tmp_path / "other.pptx", title="Others")
    assert told(tmp_path / "other.pptx")[0] == width and b"Others" in told(tmp_path / "other.pptx")[1][0]
    loaded.track({"next": survey(300, 2)}).slides(tmp_path / "waves.pptx")
    run.slides(tmp_path / "plain.pptx")
    assert told(tmp_path / "waves.pptx")[0] == width != told(tmp_path / "plain.pptx")[0]
