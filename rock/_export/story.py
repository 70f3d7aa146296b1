"""What the report and the slides tell, picked from the profile table so that they cannot differ from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rock._analysis.by_k import ByK, why_this_k
from rock._analysis.commercial import INDICES, SHARES
from rock._analysis.describing import Description, describe
from rock._analysis.gaps import gaps_of
from rock._analysis.naming import names_of
from rock._analysis.pooling import for_others
from rock._analysis.profile_table import MARKS, Profile, profile_of
from rock._analysis.questions import Line, Question
from rock._analysis.short_labels import brief
from rock._analysis.verdict import Verdict, verdict
from rock._base.bidi import without_overrides
from rock._base.messages import unnamed, worded
from rock._base.wording import counted, percent
from rock._data.items import BASKET
from rock._plots.style import Legend
from rock._solution.solution import Solution
from rock._solution.wording import warnings_of

MOST_PORTRAITS = 30
K_TABLE_KEY = (
    "Fit is how well the clusters account for the answers. Clarity is the mean probability that a row is in "
    "its own cluster. Stability is how well clusters come back in random parts of the rows; 0.75 is stable."
)

_BARS, _DIFFERENCES = 7, 5
_LONGEST_TITLE, _LONGEST_ANSWER = 80, 50
_ABOVE, _BELOW = (30, 136, 210), (230, 159, 0)
_FULL_CONTRAST, _DEEPEST_SHADE = 0.5, 0.55


class Figure(NamedTuple):
    """A line of the profile table, with its question."""

    question: Question
    line: Line

    @property
    def answer(self) -> str:
        """An end of a scale goes by its answers, with the words that they share said once."""
        if self.line.statistic not in ("top", "bottom", "net"):
            return brief(self.line.label, _LONGEST_ANSWER)
        return brief(" or ".join(self.line.answers), _LONGEST_ANSWER)

    @property
    def label(self) -> str:
        title = self.question.title
        if self.question.attribute.name in (BASKET, SHARES, INDICES):
            return self.answer
        is_one_answer = len(self.question.lines) == 1 and not self.question.attribute.is_set
        if is_one_answer and not self.line.label.isdecimal() and title.endswith(self.line.label):
            return brief(title, _LONGEST_TITLE)
        # A dash before a code would read as a minus.
        between = "=" if re.match(r"[-+−.]?\d", self.answer) else "–"
        return f"{brief(title, _LONGEST_TITLE).rstrip(':')} {between} {self.answer}"


class Portrait(NamedTuple):
    """`group` is the cluster's place in the profile table, and `bars` are shares."""

    number: int
    group: int
    name: str
    colour: str
    description: Description
    bars: list[Figure]


@dataclass(frozen=True)
class Story:
    """`portraits` has the largest clusters and the outliers. `who` has the held-back questions.

    `shown` is the solution as others may see it. Whatever quotes a value must come from that one.
    """

    shown: Solution
    title: str
    base: str
    verdict: Verdict
    cautions: list[str]
    profile: Profile
    portraits: list[Portrait]
    differences: list[Figure]
    who: list[Question]
    by_k: ByK


def story_of(solution: Solution) -> Story:
    shown = for_others(solution)
    profile, judged = profile_of(shown), verdict(solution, names_of(shown))
    portraits = [
        Portrait(
            number,
            group,
            profile.headings[group],
            Legend.of(solution).colour(number),
            describe(shown, number),
            _category_bars(profile, group)
            if profile.commercial
            else [Figure(gap.question, gap.line) for gap in gaps_of(shown, number, _BARS)],
        )
        for group, number in enumerate(profile.numbers)
        if number < MOST_PORTRAITS
    ]
    ranked = profile.by_separation().questions
    base = counted(len(solution.dataset), solution.dataset.row_noun)
    if solution.dataset.filters:
        base += f" of {len(solution.dataset.whole):,} in the file"
    if profile.weighted:
        base += "; shares are weighted, and n is the unweighted count"
    return Story(
        shown,
        f"{counted(solution.n_clusters, 'cluster')} in {solution.dataset.name}",
        base,
        judged,
        list(dict.fromkeys(worded(one, unnamed) for one in (*judged.cautions, *warnings_of(solution)))),
        profile,
        portraits,
        _category_differences(profile)
        if profile.commercial
        else _differences([question for question in ranked if not question.held_back], profile),
        [question for question in ranked if question.held_back and question.told_lines],
        why_this_k(solution),
    )


def sales_title(profile: Profile) -> str:
    assert profile.commercial is not None
    bought = profile.commercial.bought
    if bought.spend is not None:
        return "What each cluster is worth"
    return "When they last came" if bought.trips is None else "How often they come"


def cell_text(line: Line, group: int) -> str:
    return f"{line.text(group)}\u00a0{MARKS[line.marks[group]]}".strip()


def size_text(profile: Profile, group: int) -> str:
    return f"{percent(profile.shares[group])}, n = {profile.sizes[group]:,}"


def shade(contrast: float) -> str:
    """On white paper: blue above everyone and orange below, deeper with the gap."""
    depth = _DEEPEST_SHADE * min(1, abs(np.nan_to_num(contrast)) / _FULL_CONTRAST)
    tint = _ABOVE if contrast > 0 else _BELOW
    return "#" + bytes(round(255 + depth * (part - 255)) for part in tint).hex()


def _category_bars(profile: Profile, group: int) -> list[Figure]:
    """The shares of the categories that stand out in a group."""
    assert profile.commercial is not None
    shares, names = profile.question(SHARES), profile.commercial.bought.categories
    lines = {line.label: line for line in shares.lines if not np.isnan(line.figures[group])}
    wanted = (without_overrides(names[at]) for at, _ in profile.commercial.standing_out(group, _BARS))
    return [Figure(shares, lines[name]) for name in wanted if name in lines]


def _category_differences(profile: Profile) -> list[Figure]:
    """The index of each cluster's leading category."""
    indices = profile.question(INDICES)
    lines = {line.label: line for line in indices.lines}
    groups = [group for group, number in enumerate(profile.numbers) if 0 <= number < MOST_PORTRAITS]
    bars = [_category_bars(profile, group) for group in groups]
    labels = dict.fromkeys(own[rank].line.label for rank in range(_BARS) for own in bars if rank < len(own))
    return [Figure(indices, lines[label]) for label in labels][:_BARS]


def _differences(ranked: Sequence[Question], profile: Profile) -> list[Figure]:
    """Each question's line that differs most. Baskets are one question, so each of their items competes."""

    figures = []
    for question in ranked:
        if question.attribute.is_set:
            figures += [Figure(question, line) for line in question.told_lines[:_DIFFERENCES]]
        elif lines := question.told_lines:
            figures.append(Figure(question, question.line("top") or max(lines, key=profile.spread)))
    return sorted(figures[: 3 * _DIFFERENCES], key=lambda figure: -profile.spread(figure.line))[:_DIFFERENCES]
