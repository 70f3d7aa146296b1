"""A study of bundled data as the keys of an address, which anyone can open."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import replace

from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._data.settings import Settings
from rock._study import actions
from rock._study.cache import Cache, bundled_source, is_as_bundled, is_shared
from rock._study.choices import EXPERT, ProjectedChoices
from rock._study.study import OTHER, ROCK, Reading, Study, usual_k
from rock.datasets._catalogue import BUNDLED

_LONGEST_READING = 1_000_000


def new_study(reading: Reading) -> Study:
    """Bundled data starts at settings of its own."""
    bundled = reading.source.bundled
    return Study.of(reading, BUNDLED[bundled].start if bundled else {})


def to_address(study: Study) -> dict[str, str]:
    """Empty if the study has filters or needs a visitor's file. It never holds names, edits or pins."""
    reading = study.reading
    if not is_shared(reading.source) or study.choices["similarity"] == EXPERT or reading.filters:
        return {}
    address = {"data": str(reading.source.bundled), **study.choices.to_address()}
    address |= study.projected.to_address(usual_k(reading, study.choices))
    if study.focus not in (ROCK, OTHER):
        address["focus"] = study.focus
    if study.checked:
        address["checked"] = "-".join(study.checked)
    if not is_as_bundled(reading):
        address["reading"] = base64.urlsafe_b64encode(
            zlib.compress(reading.settings.to_json().encode())
        ).decode()
    return address


def bundled_study(name: str, cache: Cache) -> Study:
    check_choice("data", name, BUNDLED)
    return new_study(cache.read(*bundled_source(name)))


def from_address(address: Mapping[str, str], cache: Cache) -> Study:
    study = bundled_study(address["data"], cache)
    if "reading" in address:
        study = actions.read_as(study, cache.read(study.reading.source, _settings(address["reading"])))
    choices = study.choices.from_address(address)
    projected = ProjectedChoices.from_address(address, usual_k(study.reading, choices))
    checked = tuple(filter(None, address.get("checked", "").split("-")))[-actions.MOST_CHECKED :]
    study = replace(actions.use_choices(study, choices), checked=checked)
    return actions.focus_on(actions.choose_projected(study, **vars(projected)), address.get("focus", ROCK))


def is_address_of(address: Mapping[str, str], study: Study, cache: Cache) -> bool:
    """False for a link that is older than the study, or was edited. Links of 1.1 have fewer keys."""
    named = from_address(address, cache)
    given = {key: value for key, value in to_address(named).items() if key in address}
    same = (named.reading, named.choices.to_address()) == (study.reading, study.choices.to_address())
    return same and given.items() <= to_address(study).items()


def _settings(text: str) -> Settings:
    try:
        content = zlib.decompressobj().decompress(base64.urlsafe_b64decode(text), _LONGEST_READING)
        return Settings.from_json(content)
    except (ValueError, zlib.error) as error:
        raise RockError("It is cut off or damaged. Ask for the whole link.") from error
