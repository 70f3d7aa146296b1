"""Labelling by column name, and the stored form of a rule."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar, Self, get_args

import numpy as np

from rock._base.errors import RockError
from rock._base.parallel import blocks
from rock._base.progress import report
from rock.projected._table import Attribute, Schema

_FORMAT = 1
_BLOCK_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Rule:
    """Puts each row in one of its groups, judging by that row alone.

    A field's annotation gives its element type and names its axes. Axes of one name must agree
    in length, which is checked on loading.

    Attributes
    ----------
    clusters : the cluster of each group, or -1.
    """

    kind: ClassVar[str]

    schema: Schema
    clusters: Annotated[np.ndarray, int, "groups"]

    def label(self, data: Any) -> np.ndarray:
        """The cluster of each row of a Dataset or DataFrame, or -1."""
        return self.label_columns(self.schema.encode(data))

    def label_columns(self, columns: np.ndarray) -> np.ndarray:
        n_rows = columns.shape[1]
        groups = np.full(n_rows, -1)
        for block in blocks(n_rows, _BLOCK_ROWS) if len(self.clusters) else ():
            report("Labelling rows", block.start / n_rows)
            groups[block] = self.groups(np.ascontiguousarray(columns[:, block]))
        groups[np.isnan(columns).all(axis=0)] = -1
        return np.append(self.clusters, -1)[groups]

    def groups(self, columns: np.ndarray) -> np.ndarray:
        """The group of each row of encoded `columns`, or -1."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON types. None stands for NaN."""
        attributes = [
            {"name": each.name, "levels": list(each.levels), "offset": each.offset, "span": each.span}
            for each in self.schema.attributes
        ]
        saved = {
            "kind": self.kind,
            "format": _FORMAT,
            "baskets": self.schema.baskets,
            "attributes": attributes,
        }
        for part in fields(self)[1:]:
            array = np.asarray(getattr(self, part.name), get_args(part.type)[1])
            saved[part.name] = np.where(np.isnan(array), np.array(None), array).tolist()
        return saved

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        try:
            if saved["format"] > _FORMAT:
                raise RockError("This model was saved by a newer release of ROCK. Upgrade to open it.")
            rule = cls._from_parts(saved)
            rule.label_columns(np.zeros((len(rule.schema), 1)))
        except RockError:
            raise
        except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
            raise RockError(
                f"The model's labelling rule is damaged ({type(error).__name__}: {error}). Save it again."
            ) from error
        return rule

    @classmethod
    def _from_parts(cls, saved: dict[str, Any]) -> Self:
        attributes = tuple(
            Attribute(str(each["name"]), tuple(each["levels"]), float(each["offset"]), float(each["span"]))
            for each in saved["attributes"]
        )
        lengths, parts = {"attributes": len(attributes)}, {}
        for part in fields(cls)[1:]:
            _, dtype, *axes = get_args(part.type)
            array = np.array(saved[part.name], dtype)
            if array.shape == (0,):  # An empty list has lost its other axes.
                array = array.reshape(0, *(lengths.get(axis, 0) for axis in axes[1:]))
            # Kernels do not check bounds, so a wrong shape must never reach one.
            if array.ndim != len(axes) or array.shape != tuple(map(lengths.setdefault, axes, array.shape)):
                raise ValueError(f"{part.name} has the wrong shape")
            parts[part.name] = array if axes else array.item()
        return cls(Schema(attributes, bool(saved["baskets"])), **parts)
