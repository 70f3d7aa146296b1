"""How far a model can be trusted with the columns that some rows have."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rock._base.wording import counted, named, percent
from rock._cluster.learned_rules import RuleWithExceptions
from rock._cluster.rules import Rule

if TYPE_CHECKING:
    from rock._model.labelling import Findings
    from rock._model.model import Model

# Below this, more than one new row in ten may land where the method would not have put it.
LOW_AGREEMENT = 0.9
# A column that is there counts as lacking if it has under half of its usual answers, out of ten or more.
_MOSTLY_EMPTY, _FEWEST_EXPECTED, _NOTICEABLE = 0.5, 10, 0.01


@dataclass(frozen=True)
class Agreement:
    """`share` is None if it is not known. `is_reduced` says that the rows lack some of the columns."""

    share: float | None
    note: str | None
    is_reduced: bool = False

    @property
    def is_low(self) -> bool:
        return self.is_reduced if self.share is None else self.share < LOW_AGREEMENT


def with_all_columns(model: "Model", whose: str = "the model's") -> Agreement:
    if model.agreement is None:
        return Agreement(None, None)
    share = percent(model.agreement)
    note = f"Tested on rows that it had not seen, {whose} rule put {share} in their own cluster."
    if model.agreement < LOW_AGREEMENT:
        is_refined = model.parameters.get("refine")
        advice = "Fewer clusters" if is_refined else "Fewer clusters, or ROCK with refinement,"
        note += f" The borders of these clusters are hard to repeat on new rows. {advice} usually do better."
    return Agreement(model.agreement, note)


def with_columns_at_hand(model: "Model", findings: "Findings", whose: str = "the model's") -> Agreement:
    at_hand, moved = _at_hand(model, findings), None
    if model.simulation is not None and model.agreement is not None and len(at_hand):
        by_item = at_hand.reindex(model.item_columns, fill_value=1.0).to_numpy()
        pairwise = model.settings.missing_cells == "pairwise"
        moved = model.simulation.moved(general_rule(model.rule), model.vocabulary, by_item, pairwise=pairwise)
    if not findings.lacking and (moved or 0) < _NOTICEABLE:
        return with_all_columns(model, whose)
    empty = [name for name in at_hand.index if name not in findings.lacking]
    without = f"Without {counted(len(findings.lacking), 'lacking column')}" if findings.lacking else ""
    if empty:
        few = f"with few or no known answers in {named(empty)}"
        without = f"{without}, and {few}" if without else f"W{few[1:]}"
    if moved is None or model.agreement is None:
        return Agreement(
            None,
            f"{without}, it is not known how often {whose} rule puts a row in its own cluster. To measure "
            "that, cluster the study on the columns that both files have, and save that model.",
            is_reduced=True,
        )
    # Both errors befall the rows near a border, so they add up as independent noises do.
    share = round(max(0.0, 1 - math.hypot(1 - model.agreement, moved)), 2)
    note = f"{without}, {whose} rule puts about {percent(share)} of rows in their own cluster."
    if share < LOW_AGREEMENT:
        note += " The clusters' shares shift too, so do not compare them with the study's."
    return Agreement(share, note, is_reduced=True)


def general_rule(rule: Rule) -> Rule:
    """What labels a row that the model has not seen."""
    return rule.general if isinstance(rule, RuleWithExceptions) else rule


def _at_hand(model: "Model", findings: "Findings") -> pd.Series:
    """For the columns that are lacking or mostly empty, the share of their usual answers that rows have."""
    fewest = min((findings.answered[name] for name in set(model.item_columns)), default=0)
    is_filled = not findings.lacking and fewest >= _MOSTLY_EMPTY * findings.contingency.rows
    if is_filled or (simulation := model.simulation) is None:
        return pd.Series(0.0, findings.lacking)
    held = pd.Series(simulation.shares @ simulation.frequencies).groupby(model.item_columns).sum()
    usual = held.where(held.index.isin(model.single_valued), 1.0).clip(1e-9, 1)
    expected = usual * findings.contingency.rows
    shares = (np.array([findings.answered[name] for name in usual.index]) / expected).clip(upper=1)
    is_empty = (shares < _MOSTLY_EMPTY) & (expected >= _FEWEST_EXPECTED)
    return shares[is_empty | shares.index.isin(findings.lacking)]
