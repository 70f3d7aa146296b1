"""Says some answers to a question in few words. Those are always the question's and the answers' own."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import compress, pairwise
from typing import NamedTuple

from rock._analysis.short_labels import NEGATION, TICKED, Subjects, shared_start, words_of
from rock._base.bidi import isolated
from rock._data.counts import tick_boxes
from rock._data.kinds import TickBox
from rock._data.schema import Attribute
from rock._solution.names import tidy
from rock._solution.solution import Solution, derived

# Words that only say how strongly. “Somewhat agree” and “Strongly agree” both say “agree”.
_DEGREE = re.compile(
    r"\b(?:strong(?:ly)?|very|somewhat|slightly|moderately|extremely|completely|totally|fairly|quite|rather"
    r"|mostly|highly|definitely|probably|tend to|at all|(?<=not )too|(?<=very )much|(?<=agree )a little"
    r"|sehr|eher|voll(?: und ganz)?|überhaupt|très|plutôt|tout à fait|du tout|muy|totalmente|muito|molto"
    r"|очень|скорее|полностью|совершенно|абсолютно|совсем|вполне|крайне)\b"
    r"|非常|比较|比較|完全|十分|有点|有些|很|(?<=不)太|とても|やや",
    re.I,
)
_AFFIRMS = re.compile(r"\b(agree|accurate|true|like me|describes me|applies|согла[сш]\w+)\b|同意|符合", re.I)
_CODE = re.compile(r"^-?\d+ ?(?:[.):=]|[–-] )[ -]*(?=[^\W\d])")
_YES_OR_NO = re.compile(r"(yes|no|ja|nein|oui|non|sí|sim|não|si|да|нет|так|ні)\b(?:,|$)", re.I)
_BOXES = ((8, 3), (4, 2), (0, 1))
"""From this many points on, an end of a scale has this many boxes."""
_REMEMBERED = 64
"""Answers. The questions of a battery ask for the same few in turn."""
_SHORTEST_SUBJECT, _NEARLY_WHOLE, _ALONE = 14, 0.8, 0.65


class Phrase(NamedTuple):
    """A `subject` or an `answer` can stand alone. The answer `leads` where the subject is a statement.

    `kept` is as in `Short`. One that `is_whole` would be unclear beside another.
    """

    subject: str
    answer: str = ""
    kept: float = 1.0
    leads: bool = False
    is_whole: bool = False

    @property
    def can_be_joined(self) -> bool:
        return not self.is_whole and (self.kept >= _NEARLY_WHOLE or (self.kept, self.subject) == (_ALONE, ""))

    def __str__(self) -> str:
        parts = [isolated(part) for part in (self.subject, self.answer) if part]
        if self.leads:
            return ": ".join(parts[::-1])
        is_range = self.answer.startswith(("up to ", "over ", "under ")) and self.answer[-1].isdigit()
        return (" = " if is_number(self.answer) else " " if is_range else ": ").join(parts)


def joined(phrases: list[Phrase]) -> str:
    """As in ``parks and roads: too little``. A denial comes last, or it would seem to cover both."""
    first, *rest = sorted(phrases, key=lambda one: one.leads or str(one).startswith(("no ", "not ", "deny ")))
    for second in rest:
        if first.subject and second.subject and first.answer and first[1::2] == second[1::2]:
            return str(first._replace(subject=f"{isolated(first.subject)} and {second.subject}"))
        # The second may begin with a proper name, so it is set off and keeps its capital.
        return (
            f"{first} · {capital(str(second))}" if first.subject or second.subject else f"{first}, {second}"
        )
    return str(first)


def is_number(answer: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d*\.?\d+", answer))


def capital(text: str) -> str:
    """A code or a brand, such as ``x1`` or ``iPhone``, stays as it is."""
    return (
        text[0].upper() + text[1:]
        if re.match(r"[^\W\d_]+(?!\w)", text) and text.split()[0].islower()
        else text
    )


def boxes(scale: Attribute) -> tuple[tuple[str, ...], ...]:
    """A scale's bottom and top. Where nobody chose 9 of 10, the order can lack it, and 7 must not fill in."""
    if not scale.is_scale:
        return ()
    points = [scale.points[answer] for answer in scale.order]
    steps = sorted(abs(high - low) for low, high in pairwise(points))
    if not (steps and steps[len(steps) // 2] == 1 and all(map(is_number, scale.order[1:-1]))):
        points = list(range(len(points)))
    size = next(size for least, size in _BOXES if abs(points[-1] - points[0]) + 1 >= least)
    bottom, top = (
        tuple(answer for answer, point in zip(scale.order, points, strict=True) if abs(point - end) < size)
        for end in (points[0], points[-1])
    )
    return bottom, top


def nets(attribute: Attribute, values: Sequence[str] = ()) -> dict[str, tuple[str, ...]]:
    """The answers that say one thing more or less strongly, by that thing."""
    found = defaultdict(list)
    for answer in () if attribute.is_set or attribute.is_number else attribute.order or values:
        found[_core(answer)].append(answer)
    return {
        core: tuple(own)
        for core, own in found.items()
        if core and len(own) > 1 < len(found) and any(_DEGREE.search(one) or "," in one for one in own)
    }


def affirms(answers: Sequence[str]) -> bool:
    return all(_AFFIRMS.search(answer) and not NEGATION.search(answer) for answer in answers)


def is_statement(attribute: Attribute) -> bool:
    """Whether people rated how far the wording holds, from disagreeing to agreeing or the like."""
    return attribute.is_scale and affirms(attribute.order[:1]) != affirms(attribute.order[-1:])


def is_ranking(attribute: Attribute) -> bool:
    return _is_numbered(attribute) and bool(re.search(r"\brank", attribute.title, re.I))


def answer_words(attribute: Attribute, answers: tuple[str, ...]) -> str:
    """For one answer, a net, or neighbours on a scale."""
    order, words = attribute.order, [_plain(answer) for answer in answers]
    if len(answers) == 1 and not (_is_numbered(attribute) and answers[0] in order):
        return words[0]
    if attribute.is_number:
        is_lowest = answers[0] == order[0]
        return f"up to {answers[-1].rpartition(' ')[2]}" if is_lowest else answers[0].partition(" to ")[0]
    if _is_numbered(attribute):
        ends = sorted({attribute.points[answers[0]], attribute.points[answers[-1]]})
        return (" to " if ends[0] < 0 else "–").join(f"{end:g}" for end in ends)
    for core, net in nets(attribute, (*answers, "")).items():
        if net == answers:
            return core
    if len(answers) == 2:
        first, second = (answer.split() for answer in words)
        shared = len(shared_start([first[:0:-1], second[:0:-1]]))
        return f"{' '.join(first[: len(first) - shared])} or {words[1]}"
    amounts = [
        int(found[0]) for answer in order if (found := re.search(r"\d+", _plain(answer).replace(",", "")))
    ]
    if len(amounts) == len(order) and amounts == sorted(amounts):
        return f"{words[-1]} or less" if answers[0] == order[0] else f"{words[0]} or more"
    return f"{words[0]} to {words[-1]}"


class Phraser:
    """Knows a solution's questions, so that what they share can be left out."""

    def __init__(self, solution: Solution) -> None:
        parts = [counts.items for counts in (solution.counts, solution.held_back_counts) if counts]
        schema, plans = solution.dataset.schema, solution.dataset.plans
        self._titles, self._uses = dict[str, str](), Counter[str]()
        self._boxes = {name for name, plan in plans.items() if isinstance(plan.kind, TickBox)}
        for items in parts:
            self._titles |= zip(items.vocabulary.attributes, items.vocabulary.titles, strict=True)
            self._boxes.update(compress(items.vocabulary.attributes, tick_boxes(items)))
            self._uses.update(items.vocabulary.values)
        in_use = (name for name in schema if name in self._titles)
        self.subjects = Subjects({self._titles[name]: schema[name] for name in in_use})

    def answer(self, answer: str) -> str:
        return isolated(_plain(answer))

    def words(self, attribute: Attribute, answers: tuple[str, ...]) -> str:
        """As `answer_words`, and yes or no for a tick box."""
        said = answer_words(attribute, answers)
        if is_ranking(attribute) and answers[0] in attribute.order:
            return f"ranked {said}"
        if attribute.name not in self._boxes:
            return said
        is_tick = said.casefold() in TICKED or self._titles.get(attribute.name, "").endswith(said)
        return "no" if said == "0" else "yes" if is_tick else said

    def items(self, values: Sequence[str], most: int, lead: str = "") -> Phrase:
        """One item, or any of several."""
        names, most = [tidy(value) for value in values], most - len(lead)
        if all(name.isdecimal() for name in names):  # “96% have 405” would puzzle.
            names[0] = f"item {names[0]}"
        if len(names) > 1:
            text = f"{', '.join(map(isolated, names[:-1]))} or {isolated(names[-1])}"
            return Phrase("", lead + text, is_whole=True)
        text, kept = self.subjects.cut(names[0], most)
        return Phrase("", lead + text, kept)

    def phrase(self, attribute: Attribute, answers: tuple[str, ...], most: int) -> Phrase:
        """In at most `most` characters."""
        answer, order, cut = self.words(attribute, answers), attribute.order, self.subjects.cut
        title = self._titles.get(attribute.name, attribute.title)
        about, leads = partial(self.subjects.of, title), is_statement(attribute) and answers[0] in order
        leads &= len(words_of(title)) > 1  # “Q1_4” states nothing.
        if _is_numbered(attribute) and answers[0] in order:
            leads = False
            ends = [end for end in (order[0], order[-1]) if end in answers and not is_number(end)]
            for end in ends if 2 * len(answers) <= len(order) else ():
                # Where only the ends have words, those can say more than the question does.
                if _tells_its_subject(end, attribute) and len(whole := f"{_plain(end)} ({answer})") <= most:
                    return Phrase(whole)
                worded = f"{answer} ({_core(end)})"
                answer = worded if about(most - len(worded) - 2).kept >= _NEARLY_WHOLE else answer
        if leads and answers in (nets(attribute).values() or boxes(attribute)):
            form = "{}" if affirms(answers) else "deny “{}”"
            text, kept = about(most - len(form.format("")), is_statement=True)
            if kept == 1 and len(words_of(text)) > 1 and (affirms(answers) or answer == "inaccurate"):
                return Phrase(form.format(text))
        said = cut(answer, most - 3 - min(_SHORTEST_SUBJECT, len(about(most).text)))
        subject = about(most - len(said.text) - 2 - is_number(answer), is_statement=leads)
        # Part of a list of answers would claim too much.
        kept = subject.kept * said.kept * (0.05 if said.kept < 1 and len(answers) > 1 else 1)
        both = Phrase(subject.text, said.text, kept, leads)
        return max(both, self.alone(attribute, answers, most), key=lambda one: one.kept)

    def alone(self, attribute: Attribute, answers: tuple[str, ...], most: int) -> Phrase:
        """An answer such as “Never married”, which no other question has, may do without its question."""
        text, kept = self.subjects.cut(answer := _plain(answers[0]), most)
        is_plain = not (attribute.order or answers[1:] or _YES_OR_NO.match(answer))
        is_clear = is_plain and self._uses[answers[0]] == 1 and re.search(r"[^\W\d]{4}", answer)
        is_whole = len(re.findall(r"[^\W_]+", attribute.title)) > 2
        return Phrase("", text, kept * _ALONE * bool(is_clear), is_whole=is_whole)


@derived
def phraser(solution: Solution) -> Phraser:
    return Phraser(solution)


def _tells_its_subject(end: str, scale: Attribute) -> bool:
    words = _core(end).split()
    asked = sum(len(word) > 3 and word in scale.title.lower() for word in words)
    return len(words) > 3 or (len(words) > 2 and asked > 1)


@lru_cache(_REMEMBERED)
def _plain(answer: str) -> str:
    return _CODE.sub("", tidy(answer))


@lru_cache(_REMEMBERED)
def _core(answer: str) -> str:
    found = _YES_OR_NO.match(text := _plain(answer))
    return (found[1] if found else " ".join(_DEGREE.sub("", re.sub(r"\(\d+\)$", "", text)).split())).lower()


def _is_numbered(attribute: Attribute) -> bool:
    """Whether it is a scale with words at its ends at most."""
    between = attribute.order[1:-1] or attribute.order
    return attribute.is_scale and all(
        is_number(one) and attribute.points[one] == float(one) for one in between
    )
