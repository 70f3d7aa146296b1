"""Pairs a wave's questions and answers with the study's, by name, wording, code and place on the scale."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from rock._base.errors import RockError
from rock._base.wording import named, percent, quoted
from rock._data.lexicon import MARKER_LIKE
from rock._data.settings import Column
from rock._data.spelling import bare_words, folded, is_non_answer, numbering, plain_number
from rock._io.answers import Answers
from rock._io.infer.scale_words import worded_scale
from rock._tracking.wave import Correction

Key = TypeVar("Key")

SAME, RENAMED, REWORDED, LACKING, NEW, SET_ASIDE = (
    "matched",
    "renamed",
    "reworded",
    "lacking",
    "new",
    "set aside",
)
BY_CODE, BY_PLACE, CORRECTED, REVERSED = "by code", "by place", "corrected", "reversed"
NO_ANSWER, UNMATCHED = "no answer", "unmatched"

# Shares of the words of two texts.
_CLOSE, _UNRELATED = 0.6, 0.2
# Shares of a question's answers that may count as skipped: unmatched ones, and the likes of "don't know".
_MOST_UNMATCHED, _MOST_NEW_NON_ANSWERS = 0.01, 0.1
_WORD = re.compile(r"[^\W_]+")
_WAVE = re.compile(r"(?i)(?<![a-z])(w|wave|round|t)_?\d{1,3}(?![a-z\d])|(?<![a-z\d])(19|20)\d\d(?!\d)")


class Answer(NamedTuple):
    """One of the wave's. `read_as` is the study's, or empty for no answer, or None if nothing matches."""

    text: str
    read_as: str | None
    how: str
    rows: int


@dataclass(frozen=True)
class Match:
    """One of the study's questions and its column in the wave, either of which may be empty.

    Attributes
    ----------
    how : one of `SAME`, `RENAMED`, `REWORDED`, `LACKING`, `NEW` and `SET_ASIDE`.
    forms : whether it formed the segments. Otherwise it is held back.
    reason : why it is set aside. It quotes no answer.
    """

    question: str
    column: str
    how: str
    forms: bool = False
    wording: str = ""
    reason: str = ""
    answers: tuple[Answer, ...] = ()

    @property
    def is_used(self) -> bool:
        return self.how in (SAME, RENAMED, REWORDED)

    def set_aside(self, reason: str | None) -> "Match":
        return replace(self, how=SET_ASIDE, reason=reason) if reason and self.is_used else self


class Mismatch(RockError):
    """`matches` let the user correct the matching."""

    def __init__(self, matches: list[Match], message: str) -> None:
        super().__init__(message)
        self.matches = matches


def too_few(matches: list[Match], agreement: str = "") -> Mismatch:
    forming = [match for match in matches if match.forms]
    return Mismatch(
        matches,
        f"It shares only {sum(match.is_used for match in forming):,} of the {len(forming):,} questions that "
        f"formed the segments, too few to compare{agreement}. {' '.join(on_unused(forming, 30))} "
        "Check that this is the right file, or correct the matching.",
    )


def on_unused(matches: list[Match], most: int = 5) -> Iterator[str]:
    """Sentences on the questions that are lacking or set aside."""
    if lacking := [match.question for match in matches if not match.column]:
        yield f"It lacks {named(lacking, most)}."
    aside = defaultdict(list)
    for match in (match for match in matches if match.reason):
        aside[match.reason].append(match.question)
    reasons = sorted(aside, key=lambda reason: -len(aside[reason]))
    for reason in reasons[:3]:
        verb = "are set aside. For each," if aside[reason][1:] else "is set aside, since"
        yield f"{named(aside[reason], most)} {verb} {reason}."
    if rest := [question for reason in reasons[3:] for question in aside[reason]]:
        yield f"Also set aside: {named(rest, most)}."


def match_questions(
    ours: Sequence[Column], theirs: Mapping[str, str], stated: Mapping[str, str], guessed: Collection[str]
) -> dict[str, Match]:
    """`theirs` has each column's wording, if any. Close wording matches only the `guessed` questions."""
    labels = {str(column.name): column.label or "" for column in ours}
    pairs = {question: column for question, column in stated.items() if column in ("", *theirs)}

    def rest() -> tuple[dict[str, str], dict[str, str]]:
        taken = set(pairs.values())
        unpaired = {name: label for name, label in labels.items() if name not in pairs}
        return unpaired, {name: label for name, label in theirs.items() if name not in taken}

    # Wording comes first, since questionnaires are numbered anew.
    keys = (
        lambda n, w: _words(w or n),
        lambda n, _: n,
        lambda n, _: _words(n),
        lambda n, _: _words(_WAVE.sub("", n)),
    )
    for key in keys:
        left, right = (_unique({name: key(name, label) for name, label in side.items()}) for side in rest())
        pairs |= {name: right[own] for own, name in left.items() if own and own in right}
    old_texts, new_texts = ({name: label or name for name, label in side.items()} for side in rest())
    sentences = {
        q: own for q, own in old_texts.items() if q in guessed and sum(map(str.isalpha, _words(own))) > 2
    }
    pairs |= _closest(sentences, new_texts, [[w or n for n, w in side.items()] for side in (labels, theirs)])
    worded = {
        q: (_words(labels[q]), _words(theirs[c])) for q, c in pairs.items() if labels[q] and theirs.get(c)
    }
    reworded = {question for question, (old, new) in worded.items() if old != new}
    matches = {}
    for each in ours:
        question, column = str(each.name), pairs.get(str(each.name), "")
        how = REWORDED if question in reworded else SAME if column == question else RENAMED
        match = Match(question, column, how if column else LACKING, each.is_clustered, theirs.get(column, ""))
        # Where most wordings differ, the questionnaire is a translation.
        if how == REWORDED and question not in stated and 2 * len(reworded) < len(worded):
            old, new = map(set, worded[question])
            if len(old & new) < _UNRELATED * len(old | new):
                match = match.set_aside("its column now holds what seems another question")
        matches[question] = match
    return matches


def match_answers(
    match: Match,
    column: Column,
    ours: Answers,
    theirs: Mapping[str, int],
    declared: Column,
    correction: Correction,
    *,
    is_set: bool,
) -> Match:
    """`theirs` counts the wave's answers, and `declared` is what its file says of them."""
    known = list(dict.fromkeys([*ours.counts, *(label for _, label in column.codes or ())]))
    given = list(
        dict.fromkeys([*theirs, *(declared.order or ()), *(text for _, text in declared.codes or ())])
    )
    steps = [step for step in ours.order if step not in ours.missing]
    found = _by_wording(given, known, ours, declared)
    scale = [t for t in given if (found[t][0] in steps if t in found else not is_non_answer(t))]
    old_codes, new_codes = _codes(known, column), _codes(given, declared)
    if steps and len(scale) == len(steps):
        found |= _by_place(scale, steps, found, new_codes, old_codes)
    found |= _by_code(found, new_codes, old_codes)
    for are_non_answers in (False, True):
        taken = {*(old for old, _ in found.values()), *ours.missing}
        new = [text for text in given if text not in found and is_non_answer(text) == are_non_answers]
        old = [text for text in known if text not in taken and is_non_answer(text) == are_non_answers]
        close = _closest(dict(zip(new, new, strict=True)), dict(zip(old, old, strict=True)), [given, known])
        if are_non_answers:
            close = dict.fromkeys(new, old[0] if len(old) == len(new) == 1 else "")
        found |= {text: (own, REWORDED if own else NO_ANSWER) for text, own in close.items()}
    if correction.reverse:
        if not steps:
            raise RockError(f"{quoted(match.question)} is no scale, so it cannot be reversed.")
        mirror = dict(zip(steps, steps[::-1], strict=True))
        found |= {text: (mirror[own], REVERSED) for text, (own, _) in found.items() if own in mirror}
    found |= _corrected(correction, given, known)
    answers = [Answer._make((text, *found.get(text, (None, UNMATCHED)), theirs[text])) for text in theirs]
    match = replace(match, answers=tuple(sorted(answers, key=lambda each: (-each.rows, each.text))))
    if is_set:  # A further option takes no tick from the others.
        return match
    total = max(1, sum(theirs.values()))
    shares = {how: sum(a.rows for a in answers if a.how == how) / total for how in (UNMATCHED, NO_ANSWER)}
    # Good and Turing: new rows bring unseen values as often as the old ones gave a value only once.
    usual = 2 * sum(count == 1 for count in ours.counts.values()) / max(1, sum(ours.counts.values()))
    is_off = shares[UNMATCHED] > _MOST_UNMATCHED + usual
    is_relabelled = any(a.how == BY_CODE and math.isnan(plain_number(a.text)) for a in answers)
    if (
        steps
        and len(scale) != len(steps)
        and (is_off or is_relabelled or (declared.order and not correction.answers))
    ):
        return match.set_aside(f"its scale has {len(scale):,} points, and the study's has {len(steps):,}")
    if is_off or shares[NO_ANSWER] > _MOST_NEW_NON_ANSWERS:
        share = percent(shares[UNMATCHED] + shares[NO_ANSWER])
        return match.set_aside(f"{share} of its answers match none of the study's")
    return match


Found = dict[str, tuple[str, str]]
"""For the wave's answers, the study's and how it was found."""


def _by_wording(given: list[str], known: list[str], ours: Answers, declared: Column) -> Found:
    spelled = {_key(new): old for old, new in ours.rename.items()} | {_key(text): text for text in known}
    bare = _unique({text: _words(bare_words(text)) for text in known if math.isnan(plain_number(text))})
    blank = set(map(_key, (*(declared.missing or ()), *(declared.stray_codes or ()), *MARKER_LIKE)))
    found, exact = Found(), set(known)
    for text in given:
        if same := text if text in exact else spelled.get(_key(text)):
            found[text] = same, SAME
        elif _key(text) in blank:
            found[text] = "", SAME
        elif not any(map(str.isdigit, bare_words(text))) and (same := bare.get(_words(bare_words(text)))):
            found[text] = same, REWORDED
    return found


def _by_place(
    scale: list[str],
    steps: list[str],
    found: Found,
    codes: Mapping[str, float],
    old_codes: Mapping[str, float],
) -> Found:
    """For scales of one length. Words that both have tell the direction, and otherwise the codes do."""
    if np.isfinite([*map(plain_number, (*scale, *steps))]).all():  # As 0 to 4 are 1 to 5.
        gaps = [np.diff(sorted(map(plain_number, each))) for each in (scale, steps)]
        if not np.allclose(gaps[0] * gaps[1][:1], gaps[1] * gaps[0][:1]):
            return {}
    rest = [text for text in scale if text not in found]
    unused = [step for step in steps if step not in {found[text][0] for text in scale if text in found}]
    has_codes = all(text in codes for text in scale)
    order = sorted(scale, key=codes.__getitem__) if has_codes else worded_scale(scale)
    if len(order) == len(steps):
        if has_codes and all(step in old_codes for step in steps):
            steps = sorted(steps, key=old_codes.__getitem__)
        anchors = {t: found[t][0] for t in scale if t in found and math.isnan(plain_number(t))}
        for way in (steps, steps[::-1]):
            places = dict(zip(order, way, strict=True))
            if anchors.items() <= places.items():
                return {t: (s, BY_PLACE) for t, s in places.items() if found.get(t, ("",))[0] != s}
    return {rest[0]: (unused[0], BY_PLACE)} if len(rest) == len(unused) == 1 else {}


def _by_code(found: Found, codes: Mapping[str, float], old_codes: Mapping[str, float]) -> Found:
    """Codes can be dealt anew. A label that has moved shows it, and then no code is to be trusted."""
    if any(
        codes[new] != old_codes[old] for new, (old, _) in found.items() if new in codes and old in old_codes
    ):
        return {}
    taken = {old for old, _ in found.values()}
    free = _unique({text: code for text, code in old_codes.items() if text not in taken})
    return {text: (free[code], BY_CODE) for text, code in codes.items() if text not in found and code in free}


def _corrected(correction: Correction, given: list[str], known: list[str]) -> Found:
    spelled = {_key(text): text for text in known} | {"": ""}
    if unknown := [old for _, old in correction.answers if _key(old) not in spelled]:
        raise RockError(
            f"The study has no answer {quoted(unknown[0])} to {quoted(correction.question)}. "
            f"Choose one such as {named(known)}."
        )
    stated = {_key(new): spelled[_key(old)] for new, old in correction.answers}
    return {text: (stated[_key(text)], CORRECTED) for text in given if _key(text) in stated}


def _codes(texts: list[str], column: Column) -> dict[str, float]:
    """The file's code for an answer, or else its own number, or that of ``5 - Very likely``."""
    stored = {label: code for code, label in column.codes or ()}

    def codes(text: str) -> Iterator[float]:
        yield plain_number(stored.get(text, text))
        yield math.nan if (number := numbering(text)) is None else number

    return {t: code for t in texts if (code := next(filter(math.isfinite, codes(t)), None)) is not None}


def _closest(left: Mapping[str, str], right: Mapping[str, str], among: list[list[str]]) -> dict[str, str]:
    """Pairs whose texts are close, and closer than any other. A word that many texts have counts little."""
    uses = Counter[str]()
    for texts in among:
        uses |= Counter(word for text in texts for word in set(_words(text)))
    words, holders = {name: set(_words(text)) for name, text in right.items()}, defaultdict(set)
    for name, own in words.items():
        for word in own:
            holders[word].add(name)
    best = {}
    for name, text in left.items():
        own = set(_words(text))
        telling = sorted(own & holders.keys(), key=lambda word: (uses[word], word))[:2]
        scores = Counter[str]()
        for other in set().union(*(holders[word] for word in telling if len(holders[word]) <= 100)):
            both, either = (
                sum(1 / uses[w] for w in each) for each in (own & words[other], own | words[other])
            )
            # Two batteries can have the same items, so the common words must mostly agree too.
            if 2 * len(own & words[other]) >= len(own | words[other]):
                scores[other] = round(1000 * both / either)
        (first, high), (_, second) = [*scores.most_common(2), ("", 0), ("", 0)][:2]
        if high >= 1000 * _CLOSE and high > second:
            best[name] = first
    return {name: other for other, name in _unique(best).items()}


def _unique(keys: Mapping[str, Key]) -> dict[Key, str]:
    """Each name by its key, where no other has that key."""
    uses = Counter(keys.values())
    return {key: name for name, key in keys.items() if uses[key] == 1}


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(folded(text)))


def _key(text: str) -> str:
    """The same for every spelling of an answer, and of a number."""
    return f"{number:.15g}" if math.isfinite(number := plain_number(text)) else folded(text)
