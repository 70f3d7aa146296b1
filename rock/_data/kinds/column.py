"""One column of a reading plan."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

from rock._data.kinds.base import Exported, Kind, Labels
from rock._data.schema import Attribute
from rock._data.values import Values


class Use(StrEnum):
    """What a column is for, whatever it holds."""

    CLUSTER = "cluster"
    DESCRIBE = "describe"
    WEIGHT = "weight"
    CLASS = "class"
    ID = "id"
    IGNORE = "ignore"


_ROLES = {Use.DESCRIBE: "held back", Use.ID: "left out", Use.IGNORE: "left out"}


@dataclass(frozen=True)
class ColumnPlan:
    """How a column is read, with no choice left open.

    Attributes
    ----------
    wording : the question as it was asked, if that is known.
    battery : a name shared by neighbouring questions with the same answers.
    reason : why the reader proposed this. It is only shown.
    is_personal : it holds names, contact details or people's own words.
    """

    name: str
    kind: Kind
    use: Use = Use.CLUSTER
    wording: str = ""
    battery: str = ""
    reason: str = ""
    is_personal: bool = False

    @property
    def role(self) -> str:
        """The one word that users see: the kind of a column that forms the clusters, or else its use."""
        return self.kind.role if self.use is Use.CLUSTER else _ROLES.get(self.use, self.use.value)

    @property
    def describes(self) -> bool:
        """Whether it is held back, as the class is too."""
        return self.use in (Use.DESCRIBE, Use.CLASS)

    @property
    def attribute(self) -> Attribute:
        return replace(self.kind.attribute(self.name), wording=self.wording, battery=self.battery)

    def exported(self, typed: Values, markers: Collection[str]) -> Exported:
        """As its kind has it. The texts of a column that is not in use get no codes."""
        exported = self.kind.exported(typed, markers)
        return None if isinstance(exported, Labels) and self.use in (Use.ID, Use.IGNORE) else exported
