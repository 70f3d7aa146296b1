"""The bundled data sets. Each is a file's bytes with reading settings, just like an upload."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rock._base.checks import check_choice
from rock._base.paths import DATASETS
from rock._data.dataset import Dataset
from rock._data.settings import Settings
from rock._io import read
from rock._projected.simulation import REVIEW_SETS, make_projected
from rock.datasets import _survey
from rock.datasets._generators import make_baskets


@dataclass(frozen=True)
class Bundled:
    """`start` holds the settings that the dashboard opens it with; without a theta they are automatic."""

    name: str
    title: str
    about: str
    settings: Settings
    start: Mapping[str, Any] = field(default_factory=dict)
    make: Callable[[], str] | None = None

    @property
    def file_name(self) -> str:
        return f"{self.name}.csv"

    def content(self) -> bytes:
        return self.make().encode() if self.make else (DATASETS / self.file_name).read_bytes()


def _generated_baskets() -> str:
    baskets, classes = make_baskets(5000)
    names = ("outlier" if number < 0 else f"group {number + 1}" for number in classes)
    lines = (
        [name, *(f"item {item}" for item in basket)] for name, basket in zip(names, baskets, strict=True)
    )
    return "".join(",".join(line) + "\n" for line in lines)


def _review_set(name: str) -> str:
    table, _ = make_projected(**REVIEW_SETS[name])
    table["class"] = ["outlier" if number < 0 else f"group {number + 1}" for number in table["class"]]
    return table.round(4).to_csv(index=False, lineterminator="\n")


def _table(class_column: str, **roles: Any) -> Settings:
    return Settings(class_column=class_column, header=True, layout="table").changed(columns=roles)


_LABELLED_BASKETS = Settings(class_column=1, header=False, layout="baskets")
_KINDS = {"Cat": "categorical", "Mix": "mixed", "Num": "numeric"}

_ENTRIES = (
    Bundled(
        "votes",
        "Congressional votes",
        "How 435 members of the US House voted on 16 bills in 1984.",
        _table("party"),
        {"n_clusters": 2, "theta": 0.73},
    ),
    Bundled(
        "mushroom",
        "Mushrooms",
        "8,124 mushrooms by 22 traits, each edible or poisonous.",
        # The paper counts this constant column, and it changes every Jaccard similarity.
        _table("edibility", **{"veil-type": "category"}),
        {"n_clusters": 20, "theta": 0.8},
    ),
    Bundled(
        "survey",
        "Generated survey",
        "1,200 invented people on 16 statements about food shopping, with weights and habits of answering.",
        _survey.SETTINGS,
        make=_survey.as_csv,
    ),
    Bundled("zoo", "Zoo animals", "101 animals of 7 types, by 16 traits.", _table("type"), {"n_clusters": 7}),
    Bundled(
        "soybean",
        "Soybean diseases",
        "683 plants with 19 diseases, by 35 symptoms.",
        _table("disease"),
        {"n_clusters": 19},
    ),
    Bundled(
        "breast-cancer",
        "Wisconsin breast cancer",
        "699 tissue samples, graded from 1 to 10 on 9 features.",
        _table("diagnosis", **{"sample id": "left out"}),
        {"n_clusters": 2},
    ),
    Bundled(
        "baskets",
        "Generated baskets",
        "5,000 baskets in 10 overlapping groups of unequal size, with 5% outliers.",
        _LABELLED_BASKETS,
        {"n_clusters": 10, "theta": 0.5},
        _generated_baskets,
    ),
    Bundled(
        "example-1-1",
        "The paper's Example 1.1",
        "Four baskets, of which centroids join two that share nothing.",
        Settings(header=False, layout="baskets"),
        {"n_clusters": 2, "theta": 0.2},
    ),
    Bundled(
        "figure-1",
        "The paper's Figure 1",
        "14 baskets in two groups that share two items.",
        _LABELLED_BASKETS,
        {"n_clusters": 2, "theta": 0.5},
    ),
    *(
        Bundled(
            name.lower(),
            f"{name}: projected, {_KINDS[name[:3]]}",
            f"500 generated rows in 5 groups, each tight on about {recipe['relevant']} of 20 attributes.",
            _table("class"),
            {"n_clusters": 5},
            partial(_review_set, name),
        )
        for name, recipe in REVIEW_SETS.items()
    ),
)
BUNDLED = {entry.name: entry for entry in _ENTRIES}


def names() -> list[str]:
    """What `load` can open."""
    return list(BUNDLED)


def load(name: str, settings: Settings | None = None, **choices: Any) -> Dataset:
    """A bundled data set, with its class held back. `settings` and `choices` are as in `rock.read`."""
    check_choice("name", name, BUNDLED)
    entry = BUNDLED[name]
    return read(entry.content(), settings or entry.settings, name=entry.file_name, **choices)
