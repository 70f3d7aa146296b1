"""The names that a user gives to clusters. No two clusters ever share one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from numbers import Integral

from rock._base.bidi import without_overrides
from rock._base.errors import RockError
from rock._base.wording import counted, quoted
from rock._solution.contingency import EVERYONE_LABEL, OUTLIERS, cluster_label

_RESERVED = frozenset({OUTLIERS.casefold(), EVERYONE_LABEL.casefold()})


def edited(
    given: Mapping[int, str], edits: Sequence[str] | Mapping[int, str], n_clusters: int
) -> dict[int, str]:
    """`given` with some or all names changed. A blank one takes a name back."""
    if isinstance(edits, str) or not isinstance(edits, Collection):
        raise RockError("Give a list with a name for each cluster, or a dictionary such as {0: 'Savers'}.")
    if not isinstance(edits, Mapping):
        if len(edits) != n_clusters:
            raise RockError(f"There are {n_clusters:,} clusters and {len(edits):,} names. Give one for each.")
        edits = dict(enumerate(edits))
    names = dict(given)
    for number, name in edits.items():
        if not isinstance(number, Integral) or not 0 <= number < n_clusters:
            known = counted(n_clusters, "cluster")
            raise RockError(f"There is no cluster {number!r}. The result has {known}, numbered from 0.")
        names[int(number)] = "" if name is None else tidy(name)
    names = {number: name for number, name in sorted(names.items()) if name}
    taken = {*_RESERVED, *(cluster_label(n).casefold() for n in range(n_clusters) if n not in names)}
    for name in names.values():
        if name.casefold() in taken:
            raise RockError(f"Another group is already called {quoted(name)}. Give each its own name.")
        taken.add(name.casefold())
    return names


def distinct(names: Iterable[str]) -> list[str]:
    """With a number after any name that came before, in whatever case. Blank ones stay blank."""
    taken, result = set(_RESERVED), []
    for name in map(tidy, names):
        if name and name.casefold() in taken:
            name = next(new for turn in count(2) if (new := f"{name} ({turn})").casefold() not in taken)
        taken.add(name.casefold())
        result.append(name)
    return result


def tidy(name: object) -> str:
    return " ".join(without_overrides(str(name)).split())
