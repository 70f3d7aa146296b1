"""A few plain sentences on each cluster, with the figures of the profile table."""

from typing import NamedTuple

from rock._analysis.claims import HABITS
from rock._analysis.commercial import commercial_of, purchases_of
from rock._analysis.gaps import gaps_of, strengths
from rock._analysis.naming import proposals
from rock._analysis.phrases import capital, is_ranking, is_statement, phraser
from rock._analysis.pooling import enough_people, people_by_cluster, untold_items
from rock._analysis.profile_table import NOT_TESTED, all_questions
from rock._analysis.projected_profiles import subspaces_of
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.short_labels import brief
from rock._analysis.tables import titles_of
from rock._base.bidi import isolated
from rock._base.wording import counted, fixed, named, percent
from rock._data.counts import FEWEST_PEOPLE, Counts, tick_boxes, yes_or_no_items
from rock._data.items import BASKET
from rock._solution.solution import Solution

NO_SIGNIFICANCE = f"These values are the furthest from everyone's. {NOT_TESTED}"

_MOST_SENTENCES, _MOST_HELD_BACK, _MOST_CATEGORIES = 4, 2, 3
_LONGEST_TITLE, _LONGEST_ANSWER = 110, 60
_MISSING_GAP, _SIZE_RATIO, _NEARLY_ALL = 0.1, 1.3, 0.8


class Description(NamedTuple):
    """`clustered` speaks of the attributes that were clustered on, and `held_back` of the others."""

    size: str
    clustered: list[str]
    held_back: list[str]

    @property
    def sentences(self) -> list[str]:
        return self.clustered + self.held_back


def describe(solution: Solution, cluster: int) -> Description:
    """Cluster -1 is the outliers."""
    group, weighted = (
        cluster % (solution.n_clusters + 1),
        "" if solution.dataset.weights is None else " weighted",
    )
    rows = counted(solution.counts.sizes[cluster], solution.dataset.row_noun)
    size = f"{rows} ({percent(solution.contingency.shares[cluster])}{weighted})"
    if not enough_people(solution, people_by_cluster(solution)[group]):
        return Description(size, remarks(solution, cluster), [])
    if commercial := commercial_of(solution):
        return Description(size, commercial.sentences(group, _MOST_CATEGORIES), _held_back(solution, group))
    gaps = gaps_of(solution, cluster, _MOST_SENTENCES, as_named=True)
    said = [_sentence(solution, gap.question, gap.line, group) for gap in gaps]
    return Description(size, said + remarks(solution, cluster), _held_back(solution, group))


def remarks(solution: Solution, cluster: int) -> list[str]:
    """What no gap shows: why there are none, a habit of answering, and what the method selected."""
    counts = solution.counts
    if not enough_people(solution, people_by_cluster(solution)[:-1][cluster]):
        return [f"A description of fewer than {FEWEST_PEOPLE} would show single people."]
    if commercial_of(solution):
        return [] if gaps_of(solution, cluster, 1) else ["No category stands out."]
    claims = proposals(solution)[cluster].claims if cluster >= 0 else ()
    said = [f"Most of them {HABITS[claim.kind]}." for claim in claims if claim.kind in HABITS]
    if not said and not gaps_of(solution, cluster, _MOST_SENTENCES, as_named=True):
        said = ["No value is much more or less common than usual."]
        if (untold_items(solution, counts) & (counts.shares(cluster) > counts.overall)).any():
            said = [f"They differ only in what fewer than {FEWEST_PEOPLE} people said or have."]
    return said + _fullness(counts, cluster) + _selection(solution, cluster)


def _sentence(solution: Solution, question: Question, line: Line, group: int) -> str:
    """It gives the base where that is well below the cluster's size."""
    attribute, words = question.attribute, phraser(solution)
    if (mean := question.line("mean")) and attribute.is_number and set(line.answers) <= set(attribute.order):
        line, said = mean, f"{mean.text(group)} on average"
    else:
        own = line.figures[group]
        said = {0.0: "none", 1.0: "all"}.get(own, line.text(group))
        said = f"only {said}" if 0 < own < min(0.5, line.figures[EVERYONE]) else said
        answer = isolated(brief(words.words(attribute, line.answers), _LONGEST_ANSWER))
        if attribute.name == BASKET:
            said += f" have {words.items(line.answers, _LONGEST_ANSWER)}"
        else:
            said += (
                f" {answer}"
                if answer in ("agree", "disagree") or is_ranking(attribute)
                else f" {'chose ' * attribute.is_set}“{answer}”"
            )
    is_partial = question.bases[group] < _NEARLY_ALL * solution.counts.sizes[group]
    base = f"; {question.bases[group]:,} answered" * bool(is_partial)
    said += f" (everyone: {line.text(EVERYONE)}{base})."
    if attribute.name != BASKET:
        is_said = is_statement(attribute) or is_ranking(
            attribute
        )  # The verb says what was asked, so “How far do you agree” can go.
        title = (
            words.subjects.of(question.title, _LONGEST_TITLE, is_statement=True).text
            if is_said
            else question.title
        )
        title = isolated(brief(title, _LONGEST_TITLE).rstrip(".:"))
        return f"{title} {capital(said)}" if title.endswith("?") else f"{title}: {said}"
    if (found := purchases_of(solution)) and line.contrast[group] > 0:
        for at in (at for at, name in enumerate(found.bought.categories) if name == line.answers[0]):
            said += found.drill_down(group, at)
    return capital(said)


def _fullness(counts: Counts, cluster: int) -> list[str]:
    """Small baskets make every item look rare, and skipped questions leave few behind a share."""
    vocabulary, sentences = counts.items.vocabulary, []
    if (asked := vocabulary.exclusive & ~tick_boxes(counts.items)).any() and counts.totals[cluster]:
        bases = counts.weighted.bases[:, asked].mean(axis=1)
        own, usual = 1 - bases[cluster] / counts.totals[cluster], 1 - bases.sum() / counts.totals.sum()
        if own - usual >= _MISSING_GAP:
            sentences.append(
                f"{percent(round(own, 9))} of their values are missing (everyone: {percent(usual)})."
            )
    items = yes_or_no_items(counts.items)
    own, usual = counts.mean_row(cluster)[items].sum(), counts.mean_row()[items].sum()
    if usual and counts.totals[cluster] and not usual / _SIZE_RATIO < own < usual * _SIZE_RATIO:
        verb, what = ("have", "items") if BASKET in vocabulary.attributes else ("tick", "answers")
        sentences.append(f"They {verb} {fixed(own, 1)} {what} on average (everyone: {fixed(usual, 1)}).")
    return sentences


def _selection(solution: Solution, cluster: int) -> list[str]:
    selected = subspaces_of(solution)
    if selected is None or cluster < 0:
        return []
    # The items of baskets and multi-selects are attributes there.
    untold = set(solution.dataset.items.vocabulary.labels[untold_items(solution, solution.counts)])
    names = [name for name in selected[cluster] if str(name) not in untold]
    return [f"The method selected {named(titles_of(solution, names), 4)}."] if names else []


def _held_back(solution: Solution, group: int) -> list[str]:
    """Only what the profile table marks, so that chance is never told as a finding."""
    questions, found = [question for question in all_questions(solution) if question.held_back], []
    for question in questions:
        if question.attribute.is_number and (mean := question.line("mean")):
            lines = [(abs(mean.contrast[group]), mean)]
        else:
            lines = list(strengths(solution, question, group, as_named=True))
        if marked := [(strength, line) for strength, line in lines if line.marks[group]]:
            found.append((*max(marked, key=lambda pair: pair[0]), question))
    found.sort(key=lambda one: -one[0])
    said = [_sentence(solution, question, line, group) for _, line, question in found[:_MOST_HELD_BACK]]
    return said or [f"No value of {named([one.title for one in questions], 3)} stands out."] * bool(questions)
