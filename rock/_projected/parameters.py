"""The parameters that several projected methods have."""

from dataclasses import replace
from typing import Annotated, Any

from rock._cluster.parameters import SEED, Choice, Number, Parameters, Whole

AUTOMATIC = "Automatic"
INTERVALS = Whole("Intervals", "A numeric attribute is cut into this many equal parts.", low=2, high=10_000)
_STOPS = "The search stops here, with what it has."

Seed = Annotated[int | None, replace(SEED, high=None)]
Scale = Annotated[str | None, Choice(options={"minmax": "From 0 to 1", None: "As they are"})]
Missing = Annotated[
    str,
    Choice(
        "Missing categories",
        "Missing numbers are always left out.",
        options={"ignore": "Left out", "category": "A value"},
    ),
]

Variant = Annotated[
    str,
    Choice(
        "Variant",
        "The improved one reassigns rows until they settle.",
        options={"improved": "Improved", "classic": "Classic"},
    ),
]
Starts = Annotated[int, Whole("Starts", "The best of these random starts is kept.", low=1, high=100_000)]

HalfWidth = Annotated[
    float, Number("Half-width of a box", "As a share of each number's range.", low=0, strict=True)
]
LeastShare = Annotated[
    float,
    Number(
        "Least cluster share",
        "A box with a smaller share of the rows is dropped.",
        low=1e-6,
        high=1,
        step=0.01,
    ),
]
Beta = Annotated[
    float,
    Number(
        "Worth of an attribute", "A box may shrink to this share to gain one.", low=0, high=0.5, strict=True
    ),
]
Trials = Annotated[int, Whole("Trials per pivot", "More trials find better boxes.", low=1, step=1000)]

Intervals = Annotated[int, INTERVALS]
Density = Annotated[
    float,
    Number(
        "Density",
        "A unit of the grid is dense above this share of the rows.",
        low=0,
        high=1,
        step=0.01,
        strict=True,
    ),
]
MaxDims = Annotated[int, Whole("Most attributes in a rule", "The work grows steeply with this.", low=1)]
MaxUnits = Annotated[int, Whole("Most dense units", _STOPS, low=1, step=50_000)]
MaxCandidates = Annotated[int, Whole("Most candidates", _STOPS, low=1, step=50_000)]


class ProjectedParameters(Parameters):
    """These say how the table is read. A method that lacks one has its value here."""

    scale: Any = "minmax"
    missing: Any = "ignore"
