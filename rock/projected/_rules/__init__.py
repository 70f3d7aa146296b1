"""How a fitted method labels a row. A rule is all that a saved model needs of the method."""

from rock.projected._rules.base import Rule
from rock.projected._rules.cells import GridRule, ItemRule
from rock.projected._rules.centres import BoxRule, MedoidRule, SubspaceRule
from rock.projected._rules.likelihood import LikelihoodRule

RULES: dict[str, type[Rule]] = {
    rule.kind: rule for rule in (LikelihoodRule, MedoidRule, SubspaceRule, BoxRule, GridRule, ItemRule)
}

__all__ = ["RULES", "BoxRule", "GridRule", "ItemRule", "LikelihoodRule", "MedoidRule", "Rule", "SubspaceRule"]
