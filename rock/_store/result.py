"""What a study holds of a clustering besides its labels. See docs/stored-formats.md."""

from typing import Annotated, Any, ClassVar

from msgspec import Meta

from rock._store.format import Stored
from rock._store.model import (
    AnyRule,
    Count,
    Floats,
    Ints,
    Shaped,
    StoredRuleWithExceptions,
)
from rock._store.model_migrations import rule_from_format_2


class StoredHistory(Shaped, frozen=True):
    """`pairs` and `sizes` are transposed, since two long lists open far quicker than many short ones."""

    axes: ClassVar = {
        "pairs": "sides merges",
        "sizes": "sides merges",
        "scores": "merges",
        "links": "merges",
        "dropped": "dropped",
    }

    n_rows: Count
    pairs: Ints
    sizes: Ints
    scores: Floats
    links: Floats
    dropped: Ints
    dropped_at: Count

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (are_rows(self.pairs, self.n_rows) and are_rows(self.dropped, self.n_rows)):
            raise ValueError("the history names a row that it lacks")
        if len(self.pairs) != 2 or (self.pairs[0] >= self.pairs[1]).any():
            raise ValueError("a merge is not of a lower and a higher row")


class StoredMerges(Stored, frozen=True):
    history: StoredHistory
    rows: Ints
    state: Count
    min_size: Annotated[int, Meta(ge=1)]

    def __post_init__(self) -> None:
        if self.rows.shape != (self.history.n_rows,) or self.state > len(self.history.scores):
            raise ValueError("the rows or the cut do not match the history")


class StoredSteps(Stored, frozen=True):
    sample: Ints
    merges: StoredMerges | None
    exact_rule: StoredRuleWithExceptions | None


class StoredSetting(Stored, frozen=True):
    name: str
    value: Any
    of_method: bool


class StoredResult(Stored, frozen=True):
    """`parameters` were given and `chosen` were used. Without `steps`, the method runs again for them."""

    method: str
    parameters: dict[str, Any]
    chosen: dict[str, Any] | None
    seed: Annotated[int, Meta(ge=0)]
    weighted: bool
    warnings: list[list[str | StoredSetting]]
    rule: AnyRule | None
    steps: StoredSteps | None


def are_rows(positions: Ints, n_rows: int) -> bool:
    return bool(((positions >= 0) & (positions < n_rows)).all())


def result_from_format_1(result: dict[str, Any]) -> dict[str, Any]:
    """It held no steps, and chosen parameters only for automatic settings. Only refinement took weights."""
    weighted = bool(result.get("chosen", result["parameters"]).get("refine"))
    rule = rule_from_format_2(result["rule"]) if "rule" in result else None
    return {"chosen": None} | result | {"weighted": weighted, "rule": rule, "steps": None}
