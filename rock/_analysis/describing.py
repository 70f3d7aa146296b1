"""A few plain sentences on each cluster, with the figures of the profile table."""

from typing import NamedTuple

from rock._analysis.commercial import commercial_of, purchases_of
from rock._analysis.naming import differs_in_rare_values, leading_traits, phraser
from rock._analysis.phrases import (
    affirms_wording,
    either_answer,
    is_number,
    is_ranking,
    is_statement,
    item_name,
    repeats_title,
    with_answer,
)
from rock._analysis.pooling import enough_people, people_by_cluster, people_of, untold_items
from rock._analysis.profile_table import NOT_TESTED, all_questions
from rock._analysis.projected_profiles import subspaces_of
from rock._analysis.questions import EVERYONE
from rock._analysis.short_labels import brief
from rock._analysis.tables import titles_of
from rock._analysis.traits import Trait, TraitFinder, skipped_shares
from rock._base.bidi import isolated
from rock._base.wording import counted, fixed, named, percent
from rock._data.counts import FEWEST_PEOPLE, Counts, yes_or_no_items
from rock._data.items import BASKET
from rock._solution.solution import Solution, derived

NO_SIGNIFICANCE = f"Values are ranked by the size of the gap. {NOT_TESTED}"

_MOST_SENTENCES, _MOST_HELD_BACK, _HELD_BACK_CANDIDATES = 4, 2, 30
_MOST_CATEGORIES = 3
_LONGEST_TITLE, _LONGEST_ANSWER = 110, 60
_WORDS_OF_A_QUESTION = 3
_MISSING_GAP, _SIZE_RATIO = 0.1, 1.3


class Description(NamedTuple):
    """`clustered` speaks of the attributes that were clustered on, and `held_back` of the others."""

    size: str
    clustered: list[str]
    held_back: list[str]

    @property
    def sentences(self) -> list[str]:
        return self.clustered + self.held_back


def size_of(solution: Solution, cluster: int) -> str:
    weighted = "" if solution.dataset.weights is None else " weighted"
    rows = counted(solution.counts.sizes[cluster], solution.dataset.row_noun)
    return f"{rows} ({percent(solution.contingency.shares[cluster])}{weighted})"


@derived
def describe(solution: Solution, cluster: int) -> Description:
    """Cluster -1 is the outliers."""
    if not enough_people(solution, people_by_cluster(solution)[:-1][cluster]):
        too_few = f"A description of fewer than {FEWEST_PEOPLE} would show single people."
        return Description(size_of(solution, cluster), [too_few], [])
    if commercial := commercial_of(solution):
        clustered = commercial.sentences(cluster % (solution.n_clusters + 1), _MOST_CATEGORIES)
        return Description(size_of(solution, cluster), clustered, _held_back(solution, cluster))
    traits = leading_traits(solution, cluster, _MOST_SENTENCES)
    clustered = [
        _sentence(solution, trait, cluster) + _drill_down(solution, trait, cluster) for trait in traits
    ]
    if not clustered and differs_in_rare_values(solution, cluster):
        clustered = [f"They differ only in what fewer than {FEWEST_PEOPLE} people said or have."]
    clustered = clustered or ["No value is much more or less common than usual."]
    clustered += _fullness(solution.counts, cluster) + _selection(solution, cluster)
    return Description(size_of(solution, cluster), clustered, _held_back(solution, cluster))


def _sentence(solution: Solution, trait: Trait, cluster: int) -> str:
    """Under weights it ends with the unweighted base."""
    if trait.question is None:
        said = f"{_who(trait.share, trait.overall)} {_what(trait)} (everyone: {percent(trait.overall)})"
        base = trait.base
    else:
        said, base = _on_a_scale(trait, cluster % (solution.n_clusters + 1))
    if trait.attribute.name == BASKET:
        said = said[0].upper() + said[1:]
    else:
        # The verb says what was asked, so “How far do you agree” or “Please rank” can go.
        title = (
            phraser(solution).without_stem(trait.title)
            if is_statement(trait) or is_ranking(trait)
            else trait.title
        )
        if title.endswith("?"):
            said = said[0].upper() + said[1:]
        said = with_answer(isolated(brief(title, _LONGEST_TITLE)), said)
    return f"{said}." if solution.dataset.weights is None else f"{said}, n\u00a0=\u00a0{base:,}."


def _drill_down(solution: Solution, trait: Trait, cluster: int) -> str:
    """Where baskets are clustered by category, the items behind one."""
    if (found := purchases_of(solution)) is None or not trait.higher:
        return ""
    places = [at for at, name in enumerate(found.bought.categories) if name == trait.value]
    return found.drill_down(cluster % (solution.n_clusters + 1), places[0]) if places else ""


def _who(share: float, overall: float) -> str:
    who = {0.0: "none", 1.0: "all"}.get(share, percent(share))
    return f"only {who}" if 0 < share < min(0.5, overall) else who


def _what(trait: Trait) -> str:
    if trait.attribute.name == BASKET:
        return f"have {isolated(brief(item_name(trait.value), _LONGEST_ANSWER))}"
    if trait.form == "answer":
        return _verb(trait, trait.value) + _quoted(trait.value)
    is_box = not trait.attribute.is_set and repeats_title(trait.title, trait.value)
    return "chose this" if is_box else f"chose {_quoted(trait.value)}"


def _on_a_scale(trait: Trait, group: int) -> tuple[str, int]:
    assert trait.question is not None
    mean, top, bottom = (trait.question.line(statistic) for statistic in ("mean", "top", "bottom"))
    assert mean is not None
    if top is None or bottom is None:
        return f"{mean.text(group)} on average (everyone: {mean.text(EVERYONE)})", int(mean.rows[group])
    own, other = (top, bottom) if trait.higher else (bottom, top)
    line, end = (own, trait.end) if trait.end_grows else (other, trait.other_end)
    who = _who(line.figures[group], line.figures[EVERYONE])
    said = f"{who} {_end_answers(trait, end)} (everyone: {line.text(EVERYONE)})"
    return said, int(trait.question.bases[group])


def _end_answers(trait: Trait, end: tuple[str, ...]) -> str:
    """The two ends of a scale on which people rate a statement are called agreeing and disagreeing."""
    if is_statement(trait):
        return "agree" if affirms_wording(end) else "disagree"
    if is_ranking(trait):
        return f"rank it {' or '.join(end)}"
    if either := either_answer(end):
        return f"say {_quoted(either)}"
    return _verb(trait, end[0]) + " or ".join(map(_quoted, end))


def _verb(trait: Trait, answer: str) -> str:
    """People say things in answer to a question. A record only has its values."""
    if not trait.title.endswith("?") and len(trait.title.split()) < _WORDS_OF_A_QUESTION:
        return ""
    return "answer " if is_number(answer) else "say "


def _quoted(answer: str) -> str:
    return f"“{isolated(brief(answer, _LONGEST_ANSWER))}”"


def _fullness(counts: Counts, cluster: int) -> list[str]:
    """Small baskets make every item look rare, and skipped questions leave few behind a share."""
    vocabulary, sentences = counts.items.vocabulary, []
    skipped, usual = skipped_shares(counts, cluster)
    if skipped - usual >= _MISSING_GAP:
        sentences.append(f"{percent(skipped)} of their cells are missing (everyone: {percent(usual)}).")
    items = yes_or_no_items(counts.items)
    own, usual = counts.mean_row(cluster)[items].sum(), counts.mean_row()[items].sum()
    if usual and counts.totals[cluster] and not usual / _SIZE_RATIO < own < usual * _SIZE_RATIO:
        what = "items" if BASKET in vocabulary.attributes else "ticked answers"
        sentences.append(f"They hold {fixed(own, 1)} {what} on average (everyone: {fixed(usual, 1)}).")
    return sentences


def _selection(solution: Solution, cluster: int) -> list[str]:
    selected = subspaces_of(solution)
    if selected is None or cluster < 0:
        return []
    # The items of baskets and multi-selects are attributes there.
    untold = set(solution.dataset.items.vocabulary.labels[untold_items(solution, solution.counts)])
    names = [name for name in selected[cluster] if str(name) not in untold]
    return [f"The method selected {named(titles_of(solution, names), 4)}."] if names else []


def _held_back(solution: Solution, cluster: int) -> list[str]:
    """Only what the profile table marks, so that chance is never told as a finding."""
    if (counts := solution.held_back_counts) is None:
        return []
    found = _held_back_finder(solution).traits(cluster, _HELD_BACK_CANDIDATES)
    found = [trait for trait in found if enough_people(solution, trait.people)]
    traits = [trait for trait in found if _is_marked(solution, trait, cluster % (solution.n_clusters + 1))]
    sentences = [f"Held back: {_sentence(solution, trait, cluster)}" for trait in traits[:_MOST_HELD_BACK]]
    return sentences or [f"Held back: no value of {named(counts.items.vocabulary.titles, 3)} stands out."]


@derived
def _held_back_finder(solution: Solution) -> TraitFinder:
    counts = solution.held_back_counts
    assert counts is not None
    return TraitFinder(counts, people_of(solution), untold_items(solution, counts))


def _is_marked(solution: Solution, trait: Trait, group: int) -> bool:
    return any(
        line.marks[group]
        for question in all_questions(solution)
        if question.attribute.name == trait.attribute.name
        for line in question.lines
        if (line.label == trait.value if trait.question is None else line.statistic != "share")
    )
