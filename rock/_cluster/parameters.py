"""What a parameter of a method allows, and what people call it.

A parameter is declared once, as a field of its method's `Parameters`::

    depth: Annotated[int, Whole("Depth", "How far to search.", low=1)] = 3

Its check, its control on a page, its flag, its place in an address and the estimator's argument
all come from that line.
"""

import ast
import inspect
import math
from collections.abc import Collection, Mapping, Set
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from numbers import Integral
from string import Formatter
from typing import Annotated, Any, get_args

from rock._base.checks import check_choice, check_integer, check_number, check_switch, shown
from rock._base.errors import RockError
from rock._base.messages import Message, Setting

ALL_ROWS = "All rows"


@dataclass(frozen=True)
class Parameter:
    """One without a `label` has no control on a page.

    Attributes
    ----------
    unset : what None means, in a few words. If it is given, None is allowed.
    also : further values that the library takes and no control offers.
    flag : its flag, if that is not its name.
    """

    label: str = ""
    about: str = ""
    _: KW_ONLY
    unset: str = ""
    also: tuple[str | None, ...] = ()
    flag: str = ""

    def check(self, name: str, value: Any) -> None:
        further = (*self.also, None) if self.unset else self.also
        if not (isinstance(value, str | None) and value in further):
            self._check(name, value)

    def _check(self, name: str, value: Any) -> None:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Whole(Parameter):
    low: int
    high: int | None = None
    step: int = 1

    @property
    def unset_is_all(self) -> bool:
        return self.unset == ALL_ROWS

    def _check(self, name: str, value: Any) -> None:
        check_integer(name, value, self.low, self.high)


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    """With `strict`, the bounds themselves are refused."""

    low: float
    high: float = math.inf
    step: float = 0.05
    strict: bool = False

    def _check(self, name: str, value: Any) -> None:
        check_number(name, value, self.low, self.high, strict=self.strict)


class Switch(Parameter):
    def _check(self, name: str, value: Any) -> None:
        check_switch(name, value)


class Labels(Parameter):
    """A cluster's number for each row, or -1."""

    def _check(self, name: str, value: Any) -> None:
        listed = isinstance(value, Collection) and all(isinstance(label, Integral) for label in value)
        if not listed or isinstance(value, Mapping | Set) or min(value, default=0) < -1:
            raise RockError(
                f"{name} must list a whole number for each row, its cluster or -1, not {shown(value)}."
            )


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter):
    """`options` maps each value to its title. `objects` are types that are allowed as well."""

    options: Mapping[Any, str]
    objects: tuple[Any, ...] = ()

    def _check(self, name: str, value: Any) -> None:
        if not isinstance(value, self.objects):
            check_choice(name, value, [*self.options, *self.also])


class Parameters:
    """The base of each method's frozen dataclass. One that lacks a parameter below has its value here.

    Estimators inherit it, so its methods start with an underscore, as those of a named tuple do.
    """

    n_clusters: Any = None
    sample_size: Any = None
    random_state: Any = 0

    @classmethod
    def _declared(cls) -> dict[str, Parameter]:
        """By name, in the order of their declaration."""
        kind: Any = cls
        return _declared_in(kind)

    def _as_dict(self) -> dict[str, Any]:
        """Every value, in the alphabetical order of the names."""
        return {name: getattr(self, name) for name in sorted(self._declared())}

    def _check(self) -> None:
        for name, parameter in self._declared().items():
            parameter.check("n_clusters (k)" if name == "n_clusters" else name, getattr(self, name))

    def _check_sample_size(self) -> None:
        if self.sample_size and (self.n_clusters or 0) > self.sample_size:
            cause = f"is {self.n_clusters:,}, but the sample has only {self.sample_size:,} rows."
            raise self._error("{n_clusters} " + cause + " Lower k, or raise {sample_size}.")

    def _worded(self, template: str) -> Message:
        """With each ``{parameter}`` under its control's label, to which a front end may add its own name."""
        parts: list[str | Setting] = []
        for text, name, _, _ in Formatter().parse(template):
            parts.append(text)
            if name:
                label = self._declared()[name].label
                parts += [label if len(label) == 1 else f"“{label}”", Setting(name, of_method=True)]
        return Message(*parts)

    def _error(self, template: str) -> RockError:
        return RockError(self._worded(template))


@cache
def _declared_in(kind: type) -> dict[str, Parameter]:
    hints = (pair for owner in reversed(kind.__mro__) for pair in inspect.get_annotations(owner).items())
    return {name: part for name, hint in hints for part in get_args(hint) if isinstance(part, Parameter)}


def from_text(text: str) -> Any:
    """The value that a flag or an address spells. Anything that is no Python literal is a word."""
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return int(text) if text.isascii() and text.isdecimal() and len(text) < 100 else text


_K = Whole("k", "The number of clusters to look for.", low=1, flag="-k")
SEED = Whole(
    "Random seed", "The same seed gives the same result.", low=0, high=2**32 - 1, also=(None,), flag="--seed"
)

ClusterCount = Annotated[int, _K]
OpenClusterCount = Annotated[int | None, replace(_K, unset="As many as are found")]
Seed = Annotated[int | None, SEED]
SampleSize = Annotated[
    int | None,
    Whole(
        "Sample size",
        "Above this many rows, a random sample is clustered and the rest are labelled from it.",
        low=2,
        step=1000,
        unset=ALL_ROWS,
    ),
]
MinClusterSize = Annotated[
    int | None,
    Whole(
        "Minimum cluster size",
        "Smaller clusters do not count towards k, and their rows are outliers.",
        low=1,
        unset="5, or less for few rows",
    ),
]
ResponseStyle = Annotated[
    bool,
    Switch(
        "Cluster on extreme rating too",
        "Let refinement cluster on how readily people use the ends of a scale, too.",
    ),
]
Centre = Annotated[
    bool | None,
    Switch(
        about="Cluster on what each person rates above or below their own mean, and not on that mean.",
        unset="Chosen by automatic settings, and otherwise off",
    ),
]
Factors = Annotated[
    int | None,
    Whole(
        "Factors that scales may share",
        "In refinement, scales and numbers may correlate within a cluster through this many shared factors.",
        low=0,
        high=50,
        unset="Automatic, or else 0",
    ),
]
LeaveOneOut = Annotated[
    bool,
    Switch(
        "Keep a row from voting for itself",
        "Leave one out: refinement judges each row by clusters that were fitted without it.",
    ),
]
Refine = Annotated[
    bool,
    Switch(
        "Move each row to its likeliest cluster",
        "Refinement: after merging, a latent class model places every row.",
    ),
]
