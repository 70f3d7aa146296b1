"""Assignment rules and their parts, to their declared types and back."""

from itertools import chain, pairwise
from typing import Any

import numpy as np

from rock._cluster.learned_rules import LogisticRule, RuleWithExceptions
from rock._cluster.rules import CentroidRule, LikelihoodRule, NeighbourRule, Rule
from rock._cluster.scored_rules import FactorRule, ScoredCentroidRule, ScoredLikelihoodRule
from rock._cluster.scores import Scale, Scoring
from rock._cluster.similarity.expert import Expert
from rock._cluster.similarity.ordered import Ordered
from rock._cluster.similarity.sets import Jaccard, Matching, PairwiseJaccard
from rock._cluster.straight_lining import StraightLining
from rock._data.items import Items, Vocabulary, from_rows
from rock._data.schema import Attribute
from rock._projected import rules as projected
from rock._projected.table import Encoding, Feature
from rock._store import model as declared

# Types that are stored field by field, under the same names.
_DECLARED: dict[type, type[declared.Stored]] = {
    NeighbourRule: declared.StoredNeighbourRule,
    LikelihoodRule: declared.StoredLikelihoodRule,
    CentroidRule: declared.StoredCentroidRule,
    LogisticRule: declared.StoredLogisticRule,
    ScoredLikelihoodRule: declared.StoredScoredLikelihoodRule,
    FactorRule: declared.StoredFactorRule,
    ScoredCentroidRule: declared.StoredScoredCentroidRule,
    RuleWithExceptions: declared.StoredRuleWithExceptions,
    projected.LikelihoodRatioRule: declared.StoredLikelihoodRatioRule,
    projected.MedoidRule: declared.StoredMedoidRule,
    projected.SubspaceRule: declared.StoredSubspaceRule,
    projected.BoxRule: declared.StoredBoxRule,
    projected.GridRule: declared.StoredGridRule,
    projected.ItemRule: declared.StoredItemRule,
    Jaccard: declared.StoredJaccard,
    PairwiseJaccard: declared.StoredPairwise,
    Matching: declared.StoredMatching,
    Ordered: declared.StoredOrdered,
    Expert: declared.StoredExpert,
    Scoring: declared.StoredScoring,
    StraightLining: declared.StoredStraightLining,
    Scale: declared.StoredScale,
    Encoding: declared.StoredEncoding,
    Feature: declared.StoredFeature,
    Attribute: declared.StoredAttribute,
}
_LIVE = {stored: live for live, stored in _DECLARED.items()}


def stored_rule(rule: Rule) -> declared.AnyRule:
    """Raises `RockError` for a rule that cannot be saved."""
    rule.check_storable()
    return _stored(rule)


def restored_rule(stored: declared.AnyRule) -> Rule:
    """Parts that do not fit together raise what `Format.checking` reports as damage."""
    rule: Rule = _restored(stored)
    rule.check()
    return rule


def stored_vocabulary(vocabulary: Vocabulary) -> declared.StoredVocabulary:
    names = set(vocabulary.attributes)
    edges = np.searchsorted(vocabulary.attribute_of, np.arange(len(vocabulary.attributes) + 1))
    return declared.StoredVocabulary(
        vocabulary.attributes,
        vocabulary.exclusive,
        [vocabulary.values[start:stop].tolist() for start, stop in pairwise(edges)],
        [_stored(attribute) for name, attribute in vocabulary.schema.items() if name in names],
    )


def restored_vocabulary(stored: declared.StoredVocabulary) -> Vocabulary:
    return Vocabulary(
        stored.attributes,
        stored.exclusive,
        np.repeat(np.arange(len(stored.attributes), dtype=np.int32), list(map(len, stored.values))),
        np.array(list(chain.from_iterable(stored.values)), object),
        {attribute.name: _restored(attribute) for attribute in stored.schema},
    )


def _stored(part: Any) -> Any:
    match part:
        case Vocabulary():
            return stored_vocabulary(part)
        case Items():
            used = part.without_unused()
            rows = [used.of_row(row).tolist() for row in range(len(used))]
            return declared.StoredItems(stored_vocabulary(used.vocabulary), rows)
        case Expert():
            return declared.StoredExpert({name: table.to_dict() for name, table in part.tables.items()})
        case tuple():
            return tuple(map(_stored, part))
    if stored := _DECLARED.get(type(part)):
        return stored(**{name: _stored(getattr(part, name)) for name in stored.__struct_fields__})
    return part


def _restored(part: Any) -> Any:
    match part:
        case declared.StoredVocabulary():
            return restored_vocabulary(part)
        case declared.StoredItems():
            positions = np.fromiter(chain.from_iterable(part.rows), np.int32)
            matrix = from_rows(positions, np.cumsum([0, *map(len, part.rows)]), len(part.items))
            return Items(matrix, restored_vocabulary(part.items))
        case tuple():
            return tuple(map(_restored, part))
    if live := _LIVE.get(type(part)):
        return live(**{name: _restored(getattr(part, name)) for name in part.__struct_fields__})
    return part
