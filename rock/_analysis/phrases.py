"""Turns a trait into the few words of a name, by the question's wording and the direction of the gap.

The rules know some English. Wording that none of them fits is quoted as it stands, with its answer.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rock._analysis.short_labels import brief, grid_rows, shared_start
from rock._analysis.traits import Trait
from rock._base.bidi import isolated
from rock._data.items import BASKET

_LONGEST_SUBJECT, _LONGEST_STATEMENT, _LONGEST_ANSWER = 60, 72, 32

_AFFIRMS = re.compile(r"\b(agree|accurate|true|like me|describes me|applies|characteristic)\b", re.I)
_NEGATIVE = re.compile(r"\b(not|no|never|nothing|nobody|cannot|hardly|rarely|seldom)\b|n['’]t\b", re.I)
_RANKS = re.compile(r"\brank|\b1 ?(=|being|is|means)", re.I)
_CODE_NAME = re.compile(r"\S*\d\S*")  # “Q1_4” states nothing, so it needs its answer.
_YES, _NO = {"yes", "y", "true", "checked", "selected"}, {"no", "n", "false", "unchecked", "not selected"}
TICKED = frozenset({*_YES, "1", "x"})
_SEVERAL_CLAUSES = re.compile(r"[,;]|\b(and|but|or|if|when|because|all|some|only|always)\b", re.I)
_OF_ONESELF = re.compile(r"(?P<person>I )?(?:often )?(?P<verb>\w+) (?P<rest>.+)", re.I)
_LINKING_VERB = re.compile(r"\b(is|are|should|matters?)\b")
_PLAIN_CLAIM = re.compile(
    r"(?P<start>(?:(?!(?:that|who|which|what|how|I|we|think|believe)\b)[\w'’-]+ ){1,3}"
    r"(?:is|are|should)) (?P<rest>.+)",
    re.I,
)
_VERBS = frozenset(
    re.split(
        r"\s+",
        """avoid believe buy care choose continue do eat enjoy expect feel find follow get go hate have keep
        know like look love make need plan prefer read see shop spend start take talk tend think trust try use
        want watch work worry""",
    )
)
_NO_NAMES = _VERBS | {"a", "am", "an", "the", "my", "it", "not", "don't", "often", "seldom", "will", "people"}
# A question's opening, and what stands in its place for those who say yes and those who say no.
_OPENINGS = (
    (re.compile(r"(?:are you|do you consider yourself(?: to be)?) ", re.I), "", "not "),
    (re.compile(r"have you ", re.I), "have ", "have not "),
    (re.compile(r"do you ", re.I), "", "don't "),
    (re.compile(r"did you ", re.I), "did ", "did not "),
    (re.compile(r"would you ", re.I), "would ", "would not "),
    (re.compile(r"will you ", re.I), "will ", "will not "),
)


class Phrase(NamedTuple):
    """Reads ``lead subject: answer``. Subjects with the same lead or answer share it in a name.

    `clause` tells our own words, which may take a capital, from a column's name. `listed` is for items.
    """

    subject: str
    answer: str = ""
    lead: str = ""
    clause: bool = False
    listed: bool = False
    negated: bool = False


class Phraser:
    """Knows the titles of all questions, so that what a grid's rows share can be left out."""

    def __init__(self, titles: Iterable[str]) -> None:
        self._rows = {title: row.own for title, row in grid_rows(titles).items()}

    def phrase(self, trait: Trait) -> Phrase:
        subject = self._subject(trait.title)
        if trait.form == "item":
            return self._item(trait, subject)
        if trait.form == "number":
            return Phrase(f"{'high' if trait.higher else 'low'} {_lowered(subject)}", clause=True)
        if trait.form == "scale":
            return _scale(trait, subject)
        answer = brief(trait.value, _LONGEST_ANSWER)
        if not trait.higher:
            return Phrase(subject, f"{'seldom' if trait.typical else 'less often'} {answer}", negated=True)
        if not trait.typical:
            return Phrase(subject, f"more often {answer}")
        if answer.casefold() in _YES | _NO and (
            said := _as_statement(trait.title, answer.casefold() in _YES)
        ):
            return Phrase(brief(said, _LONGEST_STATEMENT), clause=True)
        if is_number(answer):  # A code, which would read as a count after a colon.
            return Phrase(f"{subject} = {answer}")
        return Phrase(subject, "" if answer.casefold() == subject.casefold() else answer)

    def without_stem(self, title: str) -> str:
        return self._rows.get(title, title)

    def _subject(self, title: str) -> str:
        subject = self.without_stem(title).strip().rstrip(".:") or title
        if " " not in subject:
            subject = re.sub(r"(?<=[^\W\d_]{2})_(?=[^\W\d_]{2})", " ", subject)
        return brief(subject, _LONGEST_SUBJECT)

    def _item(self, trait: Trait, subject: str) -> Phrase:
        item = brief(item_name(trait.value), _LONGEST_SUBJECT)
        if trait.attribute.name == BASKET:
            return Phrase(item if trait.higher else f"less {item}", listed=True, negated=not trait.higher)
        is_box = not trait.attribute.is_set
        if is_box and (trait.title in self._rows or trait.value.casefold() in TICKED):
            item = subject
        elif is_number(trait.value):
            item = f"{subject} = {trait.value}"
        lead = "chose" if trait.higher else "seldom chose" if trait.typical else "less often chose"
        return Phrase(f"“{item}”", lead=lead, clause=True, negated=not trait.higher)


def is_number(answer: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.]+", answer))


def repeats_title(title: str, answer: str) -> bool:
    """Whether a title ends with the words of its answer, as a tick box's does. ``Q27_1`` does not say 1."""
    answer = " ".join(answer.split())
    return not is_number(answer) and bool(re.search(rf"(^|\W){re.escape(answer)}$", title))


def item_name(value: str) -> str:
    """“96% have 405” would puzzle."""
    return f"item {value}" if value.isdecimal() else value


def joined(phrases: list[Phrase]) -> str:
    """As in ``parks and roads: too little``, or ``Don't cook or eat out``."""
    if all(phrase.listed for phrase in phrases):  # In “less milk, tea”, tea too would seem to be less.
        return ", ".join(isolated(one.subject) for one in sorted(phrases, key=lambda one: one.negated))
    groups: dict[object, list[Phrase]] = {}
    for phrase in phrases:
        groups.setdefault(
            (phrase.lead, phrase.answer) if phrase.lead or phrase.answer else phrase, []
        ).append(phrase)
    first, *rest = map(_worded, groups.values())
    if phrases[0].clause:
        first = first[0].upper() + first[1:]
    return "; ".join([first, *map(_lowered, rest)])


def _worded(alike: list[Phrase]) -> str:
    lead, answer = alike[0].lead, alike[0].answer
    subjects = (" or " if lead and alike[0].negated else " and ").join(isolated(one.subject) for one in alike)
    return with_answer(subjects, isolated(answer)) if answer else f"{lead} {subjects}".strip()


def with_answer(subject: str, answer: str) -> str:
    return f"{subject} {answer}" if subject.endswith(("?", ":")) else f"{subject.removesuffix('.')}: {answer}"


def _shared_words(answers: tuple[str, ...]) -> str:
    """What the answers at one end of a scale have in common: "agree" of "Agree" and "Strongly agree"."""
    words = [answer.casefold().split() for answer in answers]
    if ending := shared_start([each[::-1] for each in words]):
        return " ".join(ending[::-1])
    return " ".join(shared_start(words)) if min(map(len, words)) == 1 else ""


def either_answer(end: tuple[str, ...]) -> str | None:
    """Two answers that end alike, as in "very or fairly good". None for any others."""
    shared = _shared_words(end)
    if len(end) > 1 and shared and all(answer.casefold().endswith(f" {shared}") for answer in end):
        return f"{end[0][: -len(shared)]}or {end[-1]}".lower()
    return None


def _scale(trait: Trait, subject: str) -> Phrase:
    if all(map(is_number, trait.attribute.order)):
        if _RANKS.search(trait.title):  # There a low number may be the best.
            verb = "ranked " if is_ranking(trait) else ""
            return Phrase(subject, f"{'' if trait.typical else 'more often '}{verb}{' or '.join(trait.end)}")
        is_high = trait.higher != trait.attribute.counts_down
        return Phrase(subject, ("high" if is_high else "low") + ("" if trait.typical else "er"))
    affirms = affirms_wording(trait.end)
    if not is_statement(trait) or _CODE_NAME.fullmatch(subject):
        own, other = (
            (trait.end, trait.other_end[::-1]) if trait.higher else (trait.end[::-1], trait.other_end)
        )
        if trait.typical:
            return Phrase(subject, _end_words(own, other))
        return Phrase(
            subject,
            f"more often {_end_words(own, other)}"
            if trait.end_grows
            else f"less often {_end_words(other, own)}",
            negated=True,
        )
    if trait.typical:
        return Phrase(subject, clause=True) if affirms else _denied(subject)
    if action := _action(subject):
        return Phrase(action, lead=f"{'more' if affirms else 'less'} likely to", clause=True, negated=True)
    return Phrase(f"“{subject}”", lead=f"{'more' if affirms else 'fewer'} say", clause=True, negated=True)


def is_statement(trait: Trait) -> bool:
    """Whether people rated how far the wording holds, from disagreeing to agreeing or the like."""
    return trait.form == "scale" and affirms_wording(trait.end) != affirms_wording(trait.other_end)


def is_ranking(trait: Trait) -> bool:
    order = trait.attribute.order
    return (
        trait.form == "scale" and all(map(is_number, order)) and bool(re.search(r"\brank", trait.title, re.I))
    )


def affirms_wording(end: tuple[str, ...]) -> bool:
    """Whether these answers say that the question's wording, which is then a statement, holds."""
    return all(_AFFIRMS.search(answer) and not _NEGATIVE.search(answer) for answer in end)


def _end_words(end: tuple[str, ...], other: tuple[str, ...]) -> str:
    """One end of a scale in a few words. Its answers are given from the middle outwards."""
    shared = _shared_words(end)
    # “Not very important” and “Not at all important” share a word that says the opposite.
    if shared and shared not in " ".join(other).casefold().split() and not any(map(_NEGATIVE.search, end)):
        return brief(shared, _LONGEST_ANSWER)
    if len(end) > 1 and all(map(_NEGATIVE.search, end)):
        return f"{brief(end[0], _LONGEST_ANSWER)} or less"
    if either_answer(end):  # Each is shortened on its own.
        end = (end[0][: -len(shared)].lower(), end[1].lower())
    return " or ".join(brief(answer, _LONGEST_ANSWER) for answer in end)


def _is_simple(statement: str) -> bool:
    """Whether a “not” near its start is sure to say the opposite."""
    return not _NEGATIVE.search(statement) and not _SEVERAL_CLAUSES.search(statement)


def _action(statement: str) -> str | None:
    """What people say of themselves, as an infinitive: “be shy” of “I am shy”. None if it is unclear."""
    found = _OF_ONESELF.fullmatch(statement)
    if not found or not _is_simple(statement):
        return None
    verb = found["verb"].casefold()
    if verb == "am":
        return f"be {found['rest']}"
    # Without “I”, the first word of “Work is important” is no verb.
    is_verb = verb in _VERBS and (found["person"] or not _LINKING_VERB.search(statement))
    return f"{verb} {found['rest']}" if is_verb else None


def _denied(statement: str) -> Phrase:
    """The opposite of a statement, which is quoted wherever the grammar is not certain."""
    lead, subject = "reject", f"“{statement}”"
    if action := _action(statement):
        lead = "seldom" if re.match(r"(I )?(am )?often ", statement, re.I) else "don't"
        subject = action.removeprefix("be ").removeprefix("often ")
        if action.startswith("be ") and lead != "seldom":
            lead = "not"
    elif _is_simple(statement) and (found := _PLAIN_CLAIM.fullmatch(statement)):
        lead, subject = "", f"{found['start']} not {found['rest']}"
    return Phrase(subject, lead=lead, clause=True, negated=True)


def _as_statement(question: str, yes: bool) -> str | None:
    """“Do you own a car?” as “own a car”, or as “don't own a car”."""
    asked = question.partition("?")[0]
    for opening, affirmed, denied in _OPENINGS:
        if (found := opening.match(asked)) and not _NEGATIVE.search(asked):
            rest = re.sub(r"\byour\b", "their", asked[found.end() :])
            return (
                affirmed + re.sub(r"^(ever|\w+) (?:any of )?", _without_ever, rest) if yes else denied + rest
            )
    return None


def _without_ever(found: re.Match[str]) -> str:
    return "" if found[1] == "ever" else found[0].replace("any of", "some of")


def _lowered(text: str) -> str:
    """For the middle of a name. Only a word that cannot be a proper noun loses its capital."""
    return text[0].lower() + text[1:] if text.partition(" ")[0].casefold() in _NO_NAMES else text
