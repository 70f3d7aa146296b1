"""The saved model, and the assignment rules that models and studies hold. See docs/stored-formats.md."""

from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta
from msgspec.structs import force_setattr

from rock._store.format import Format, Stored
from rock._store.model_migrations import from_format_1, from_format_2

Bools = np.ndarray[Any, np.dtype[np.bool_]]
Ints = np.ndarray[Any, np.dtype[np.int64]]
Floats = np.ndarray[Any, np.dtype[np.float64]]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, lt=2**31)]

LARGEST_F = 10


class Shaped(Stored, frozen=True):
    """`axes` names the axes of some fields. Axes of one name agree in length, as kernels check no bounds."""

    axes: ClassVar[dict[str, str]]

    def __post_init__(self) -> None:
        lengths: dict[str, int] = {}
        for name, names in self.axes.items():
            part, axes = getattr(self, name), names.split()
            if isinstance(part, np.ndarray) and part.shape == (0,):  # An empty list has lost its other axes.
                force_setattr(self, name, part := part.reshape(0, *(lengths.get(a, 0) for a in axes[1:])))
            shape = part.shape if isinstance(part, np.ndarray) else (len(part),)
            if len(shape) != len(axes) or shape != tuple(map(lengths.setdefault, axes, shape)):
                raise ValueError(f"{name} has the wrong shape")


class StoredAttribute(Stored, frozen=True):
    name: str
    kind: str
    wording: str
    order: tuple[str, ...]
    missing_codes: tuple[str, ...]
    battery: str
    is_share: bool
    listed: tuple[str, ...]
    codes: tuple[str, ...]
    undirected: bool = False


class StoredVocabulary(Shaped, frozen=True):
    """`values` has those of each attribute. An item's position counts through them from 0."""

    axes = dict.fromkeys(("attributes", "exclusive", "values"), "attributes")

    attributes: tuple[str, ...]
    exclusive: Bools
    values: list[list[str]]
    schema: list[StoredAttribute]

    def __len__(self) -> int:
        return sum(map(len, self.values))


class StoredItems(Stored, frozen=True):
    """Rows as the positions of their items."""

    items: StoredVocabulary
    rows: list[list[Count]]

    def __post_init__(self) -> None:
        if max((max(row) for row in self.rows if row), default=-1) >= len(self.items):
            raise ValueError("a row holds an item that is not listed")


class StoredScale(Stored, frozen=True):
    name: str
    scores: dict[str, float]
    knots: tuple[list[float], list[float]] | None
    reach: dict[str, float]
    midpoint: float
    is_share: bool

    def __post_init__(self) -> None:
        if self.knots:
            numbers, scores = self.knots
            if not (len(scores) == len(numbers) > 1 and (np.diff(numbers) > 0).all()):
                raise ValueError("the knots of a number do not rise")


class StoredStraightLining(Stored, frozen=True):
    columns: tuple[str, ...]
    answers: tuple[str, ...]


class StoredScoring(Stored, frozen=True):
    scales: tuple[StoredScale, ...]
    usual_extremity: Annotated[float, Meta(gt=0)]
    centred: tuple[str, ...]
    straight_lining: StoredStraightLining

    def __len__(self) -> int:
        return len(self.scales)


class StoredSimilarity(Stored, frozen=True, tag_field="name"):
    pass


class StoredJaccard(StoredSimilarity, frozen=True, tag="jaccard"):
    pass


class StoredPairwise(StoredSimilarity, frozen=True, tag="pairwise"):
    pass


class StoredMatching(StoredSimilarity, frozen=True, tag="matching"):
    columns: Count
    basket_items: Count


class StoredOrdered(StoredSimilarity, frozen=True, tag="ordered"):
    steps: Annotated[int, Meta(ge=1, le=20)]
    places: dict[str, dict[str, Count]]


class StoredExpert(StoredSimilarity, frozen=True, tag="expert"):
    tables: dict[str, dict[str, dict[str, float]]]


class StoredFeature(Stored, frozen=True):
    name: str
    levels: tuple[str | None, ...]
    offset: float
    span: Annotated[float, Meta(gt=0)]
    item: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.item) not in (0, 2):
            raise ValueError("an item needs a question and a value")


class StoredEncoding(Stored, frozen=True):
    features: tuple[StoredFeature, ...]
    baskets: bool
    keeps_answers_whole: bool
    places_blank_rows: bool

    def __len__(self) -> int:
        return len(self.features)


class StoredRule(Shaped, frozen=True, tag_field="kind"):
    """Each field has the name and the meaning that it has in the rule."""

    axes: ClassVar = {"numbers": "groups"}

    numbers: Ints


class StoredNeighbourRule(StoredRule, frozen=True, tag="neighbours"):
    axes = StoredRule.axes | {"edges": "edges"}

    similarity: StoredJaccard | StoredPairwise | StoredMatching | StoredOrdered | StoredExpert
    theta: Share
    f: Annotated[float, Meta(ge=0, le=LARGEST_F)]
    representatives: StoredItems
    edges: Ints


class StoredLinearRule(StoredRule, frozen=True):
    axes = StoredRule.axes | {"vocabulary": "items", "weights": "items groups", "offsets": "groups"}

    vocabulary: StoredVocabulary
    weights: Floats
    offsets: Floats
    places_blank_rows: bool


class StoredLikelihoodRule(StoredLinearRule, frozen=True, tag="likelihood"):
    temperature: Annotated[float, Meta(ge=1)]


class StoredCentroidRule(StoredLinearRule, frozen=True, tag="centroids"):
    pass


class StoredLogisticRule(StoredLinearRule, frozen=True, tag="logistic"):
    pass


class StoredScoredLikelihoodRule(StoredLikelihoodRule, frozen=True, tag="likelihood with scores"):
    axes = StoredLinearRule.axes | {"coefficients": "features groups"}

    scoring: StoredScoring
    coefficients: Floats


class StoredFactorRule(StoredLikelihoodRule, frozen=True, tag="likelihood with factors"):
    axes = StoredLinearRule.axes | {
        "scoring": "scales",
        "means": "scales groups",
        "loadings": "scales factors",
        "uniquenesses": "scales",
    }

    scoring: StoredScoring
    means: Floats
    loadings: Floats
    uniquenesses: Floats


class StoredScoredCentroidRule(StoredLinearRule, frozen=True, tag="centroids with scores"):
    axes = StoredLinearRule.axes | {"scoring": "scales", "centres": "scales groups"}

    scoring: StoredScoring
    centres: Floats


RuleOnItems = (
    StoredNeighbourRule
    | StoredLikelihoodRule
    | StoredCentroidRule
    | StoredLogisticRule
    | StoredScoredLikelihoodRule
    | StoredFactorRule
    | StoredScoredCentroidRule
)


class StoredRuleWithExceptions(StoredRule, frozen=True, tag="exceptions"):
    axes = StoredRule.axes | {"digests": "rows", "places": "rows"}

    general: RuleOnItems
    digests: Ints
    places: Ints


class StoredTableRule(StoredRule, frozen=True):
    axes = StoredRule.axes | {"encoding": "features"}

    encoding: StoredEncoding


class StoredLikelihoodRatioRule(StoredTableRule, frozen=True, tag="likelihood-ratio"):
    axes = (
        StoredTableRule.axes
        | dict.fromkeys(("selected", "medians", "deviations"), "groups features")
        | {"ranges": "features ends", "background": "slots", "shares": "groups slots"}
    )

    selected: Bools
    medians: Floats
    deviations: Floats
    ranges: Floats
    shares: Floats
    background: Floats
    cut: float | None


class StoredMedoidRule(StoredTableRule, frozen=True, tag="medoid"):
    axes = StoredTableRule.axes | {
        "centres": "groups features",
        "weights": "groups features",
        "radii": "groups",
    }

    centres: Floats
    weights: Floats
    radii: Floats
    any_radius: bool


class StoredSubspaceRule(StoredTableRule, frozen=True, tag="subspace"):
    axes = StoredTableRule.axes | {
        "centres": "groups features",
        "bases": "groups features directions",
        "fill": "features",
        "radii": "groups",
    }

    centres: Floats
    bases: Floats
    fill: Floats
    radii: Floats


class StoredBoxRule(StoredTableRule, frozen=True, tag="box"):
    axes = StoredTableRule.axes | {"pivots": "groups features", "selected": "groups features"}

    pivots: Floats
    selected: Bools
    half_width: float


class StoredGridRule(StoredTableRule, frozen=True, tag="grid"):
    axes = StoredTableRule.axes | {"cuts": "features cuts", "units": "groups features"}

    cuts: Floats
    units: Ints


class StoredItemRule(StoredTableRule, frozen=True, tag="items"):
    axes = (
        StoredTableRule.axes
        | {"cuts": "features cuts"}
        | dict.fromkeys(("item_attributes", "item_intervals", "item_groups"), "items")
    )

    cuts: Floats
    item_attributes: Ints
    item_intervals: Ints
    item_groups: Ints
    min_score: float


AnyRule = (
    RuleOnItems
    | StoredRuleWithExceptions
    | StoredLikelihoodRatioRule
    | StoredMedoidRule
    | StoredSubspaceRule
    | StoredBoxRule
    | StoredGridRule
    | StoredItemRule
)


class StoredSimulation(Shaped, frozen=True):
    axes: ClassVar = {"shares": "groups", "frequencies": "groups items"}

    shares: Floats
    frequencies: Floats

    def __post_init__(self) -> None:
        super().__post_init__()
        are_shares = all(((part >= 0) & (part <= 1)).all() for part in (self.shares, self.frequencies))
        if not (are_shares and 0 < self.shares.sum() < 2):
            raise ValueError("the simulation's shares are out of range")


class StoredModel(Stored, frozen=True):
    """`settings` is a whole document of settings, with a format number of its own."""

    method: str
    parameters: dict[str, Any]
    names: tuple[str, ...]
    agreement: Share | None
    settings: dict[str, Any]
    items: StoredVocabulary
    rule: AnyRule
    aliases: dict[str, dict[str, str | None]]
    simulation: StoredSimulation | None

    def __post_init__(self) -> None:
        if self.simulation and self.simulation.frequencies.shape[1] != len(self.items):
            raise ValueError("the simulation does not match the items")


MODEL = Format(
    "model",
    StoredModel,
    [from_format_1, from_format_2],
    remedy="Save the model from the Clusters page, or with rock cluster --save.",
)
