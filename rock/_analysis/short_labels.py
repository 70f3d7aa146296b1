"""Shortens the wording of questions: by dropping the stem that they share, and then whole words."""

# ruff: noqa: RUF001

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise, takewhile
from typing import NamedTuple

from rock._base.bidi import without_overrides
from rock._base.wording import shortened
from rock._data.schema import Attribute

TICKED = frozenset({"yes", "y", "true", "checked", "selected", "1", "x"})
NEGATION = re.compile(
    r"\b(not?|none?|never|nothing|nobody|neither|nor|cannot|without|hardly|rarely|seldom|nicht|kein\w*|nie|ne"
    r"|pas|ni|nunca|não|niet|не|нет|ни|никогда|ні)\b|n['’]t\b|[不没沒无無未非](?!常)|ない|ません",
    re.I,
)

_IS, _SUBQUESTION = " = ", " – "
_LEAST_FOR_ATTRIBUTE, _LEAST_FOR_STEM, _SHORTEST_STEM = 14, 30, 12
# How survey tools join a grid's question and one of its rows: “Q – row”, “Q - row”, “Q [row]”.
_GRID_ROW = re.compile(r"(?P<stem>.{12,}?)(?: [–-] (?P<dashed>.+)| \[(?P<bracketed>.+)\])")
# Chinese and Japanese have no spaces, so their words are known to end only at marks and particles.
_BETWEEN_WORDS = re.compile(
    r"(?<=[\s/，。、；：？！）」』】—])(?=\S)|(?=[（「『【])|(?<=\w\w-)(?=\w\w)|(?<!目)(?=的)|(?<=的)|(?<=[您你我][对對在])"
    r"|(?<=认为|認為|觉得|覺得|是否|使用|购买|对于|关于)|(?<=[一-鿿ァ-ヶー][はをのがにで])(?![ぁ-ん])"
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_CLAUSE_END = re.compile(r"(?:[.?!:;,…|–—，。、；：？！]|\B-) ?$")
_STEM_END = re.compile(r"(?:[?:…|–—：？]|\.\.\.|\B-) ?$|\w{6}[.。] ?$|。$")
_MARKS = " .,;:?!¿¡|/-–—…_*，。、；：？！"
_NUMBERING = re.compile(
    r"^(?:(?:Item|Question) \d+[.:] |\[?[A-Za-z]{0,4}\.?\d[\w.]{0,6}?(?:[.):\]、]| -) ?|[a-z][.)] |\d+_)"
    r"(?=[^\W\d]|[¿“\"])"
)
_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]|(?<=[?.]) (?:please )?(?:select|tick|check|choose)\b.*", re.I)
# What only makes a question of it. None of this changes what an answer says.
_ASKING = re.compile(
    r"^(?:(?:in general|overall|generally speaking|on average|in your opinion|please|what(?: is|'s| are| was)"
    r"|(?:to what extent|how (?:much|strongly|far)) do you agree(?: or disagree)?(?: that| with)?|is it"
    r"|(?:how (?:often|much)|to what extent)(?= (?:do|did|are|have) you)|how would you rate"
    r"|(?:do|did|are|have) you(?: ever| think(?: that)?| consider yourself(?: to be)?(?: an?)?)?"
    r"|which of the following)\b[ ,]*)+"
    r"|^how (?=\w+ (?:are|is|were|was|with) (?!you\W*$))"
    r"|(?<=\w )(?:are|were) you (?=with|about|in|of|to|that)"
    r"|\b(?:ли )?вы ",
    re.I,
)
_ARTICLE = re.compile(r"\b(?:[Tt]he|a|an|^An?|[Yy]our) (?=\w)")
_SLIGHT = re.compile(
    "the|and|for|with|that|than|from|about|are|was|your?|this|have|has|when|who|which|how|what|into|der|die"
    "|das|und|mit|für|von|eine?|[dl]es|une|pour|que|l[ao]s|del|con|por|para|una|qual|для|или|что|как"
)


class GridRow(NamedTuple):
    stem: str
    own: str


class Short(NamedTuple):
    """`kept` runs from 0 to 1: how much of the meaning is thought to be left."""

    text: str
    kept: float = 1.0


class Subjects:
    """What each question is about, in few words. It is given the questions by title, in their order."""

    def __init__(self, questions: Mapping[str, Attribute]) -> None:
        texts = {title: _tidy(title) for title in questions}
        self._uses = Counter(word for text in texts.values() for word in set(map(_key, words_of(text))))
        self._rows, batteries, twins = _without_stems(texts), defaultdict(list), defaultdict(list)
        for title, attribute in questions.items():
            if attribute.battery and self._rows[title] == texts[title]:
                batteries[attribute.battery].append(title)
        self._own = dict(self._rows)
        for titles in batteries.values():
            self._own |= zip(titles, _differing([texts[title] for title in titles]), strict=True)
        for title, own in self._own.items():
            twins[own, questions[title].order].append(title)
        for titles in (each for each in twins.values() if len(each) > 1):  # Two grids can have the same rows.
            for title, stem in zip(titles, _differing([texts[title] for title in titles], 0), strict=True):
                stem = self.cut(
                    stem.replace(self._own[title], "").strip(_MARKS + "[]"), _SHORTEST_STEM + 4
                ).text
                self._rows[title] = self._own[title] = f"{stem or questions[title].name}, {self._own[title]}"

    def of(self, title: str, most: int, *, is_statement: bool = False) -> Short:
        """A statement to agree with needs its verb, so it keeps the words that it shares if they fit."""
        if is_statement and len(whole := self._rows.get(title, title).strip(_MARKS)) <= most:
            return Short(whole)
        own = re.sub(r"(?i)^how old are you", "age", self._own.get(title, title))
        text, kept = self.cut(_ASKING.sub("", own).strip(_MARKS) or own, most, is_statement=is_statement)
        return Short(text, kept * (0.7 if is_statement and own != self._rows.get(title) else 1))

    def cut(self, text: str, most: int, *, is_statement: bool = False) -> Short:
        """The run of words that tells most, where a word tells less the more questions have it."""
        for needless in (_ASIDE, _ARTICLE):
            if len(text) > most and not any(NEGATION.search(aside) for aside in needless.findall(text)):
                text = needless.sub("", text).strip(_MARKS) or text
        if len(text) <= most:
            return Short(text)
        words, found = (
            words_of(text)[:80],
            [Short(text[: most - 1] + "…", 0.2 * bool(_UNSPACED.search(text)))],
        )
        worth = [0 if _is_slight(word) else 1 / (self._uses[_key(word)] or 1) for word in words]
        closes = [
            bool(_CLAUSE_END.search(word)) or after[0] in "¿(" for word, after in pairwise([*words, "("])
        ]
        for start in range(len(words)):
            opens = closes[start - 1]
            for end in (
                range(start + 1, len(words) + 1) if opens or (worth[start] and not is_statement) else ()
            ):
                run = "".join(words[start:end]).strip(_MARKS) + "…" * (not closes[end - 1])
                if len(run) > most:
                    break
                if worth[end - 1] and run.count("(") == run.count(")"):
                    kept = (
                        sum(worth[start:end])
                        / sum(worth)
                        * (1 if opens else 0.5)
                        * (0.85, 1)[closes[end - 1]]
                    )
                    # Without its “not”, a statement says the opposite.
                    is_true = len(NEGATION.findall(run)) == len(NEGATION.findall(text))
                    found.append(Short(run, (0.2 + 0.7 * kept) * (1 if is_true else 1e-3)))
        return max(found, key=lambda short: short.kept)


def words_of(text: str) -> list[str]:
    """Each with what follows it, so that they add up to the text."""
    return [word for word in _BETWEEN_WORDS.split(text) if word]


def _key(word: str) -> str:
    return word.strip(_MARKS).casefold()


def _is_slight(word: str) -> bool:
    key = _key(word)
    return (len(key) <= (1 if _UNSPACED.match(key) else 2) and not key.isdigit()) or bool(
        _SLIGHT.fullmatch(key)
    )


def _tidy(title: str) -> str:
    """Without a question's number, and with a column's name as words."""
    text = re.sub(r"^[(\[【]([^][()]+)[)\]】]$", r"\1", " ".join(title.split()))
    text = _NUMBERING.sub("", text) if " " in text or text[:1].isdigit() or _UNSPACED.search(text) else text
    return re.sub(rf"(?<=[^\W\d_]{{2}})[_{'.' * (' ' not in text)}](?=[^\W\d_]{{2}})", " ", text)


def _without_stems(texts: Mapping[str, str]) -> dict[str, str]:
    """Each text without the sentences with which its neighbour begins too."""
    words = [words_of(text) for text in texts.values()]
    own, grid = {}, grid_rows(texts.values())
    for place, title in enumerate(texts):
        beside = words[max(0, place - 1) : place] + words[place + 1 : place + 2]
        shared = max((len(shared_start([words[place][:-1], other])) for other in beside), default=0)
        start = next((n for n in range(shared, 0, -1) if _STEM_END.search(words[place][n - 1])), 0)
        rows = ("".join(words[place][start:]), grid[text].own if (text := texts[title]) in grid else text)
        own[title] = min((_tidy(row) for row in rows if re.search(r"[^\W\d]", row)), key=len, default=title)
    return own


def _differing(texts: list[str], least: int = _SHORTEST_STEM) -> list[str]:
    """Without the words with which all begin or end, if those are many and hold no negation."""
    words = [words_of(text) for text in texts]
    for _ in range(2 * (len(texts) > 1)):
        shared = shared_start([each[:-1] for each in words])
        stem = "".join(shared)
        if (len(stem) >= least or _UNSPACED.search(stem)) and not NEGATION.search(stem):
            words = [each[len(shared) :] for each in words]
        words = [each[::-1] for each in words]
    own = ["".join(each).strip(_MARKS) for each in words]
    return own if all(re.search(r"[^\W\d]", text) for text in own) else texts


def shared_start(texts: list[list[str]]) -> list[str]:
    """The words with which all of them begin."""
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))]


def grid_rows(titles: Iterable[str]) -> dict[str, GridRow]:
    """The titles that share their opening question with another, each split into that and its own part."""
    rows = {
        title: GridRow(found["stem"], found["dashed"] or found["bracketed"])
        for title in titles
        if (found := _GRID_ROW.fullmatch(title))
    }
    stems = Counter(row.stem for row in rows.values())
    return {title: row for title, row in rows.items() if stems[row.stem] > 1}


def brief(label: str, most: int) -> str:
    """For a label that stands alone. The value is spared longest, then a grid question's own part."""
    label = " ".join(without_overrides(label).split())
    if len(label) <= most:
        return label
    attribute, _, value = label.rpartition(_IS)
    is_tick_box = attribute.endswith(_SUBQUESTION + value) and not value.isdecimal()  # It repeats its name.
    if not attribute or is_tick_box:
        return _brief_attribute(attribute or label, most)
    value = _both_ends(value, most - len(_IS) - min(len(attribute), _LEAST_FOR_ATTRIBUTE))
    return _brief_attribute(attribute, most - len(_IS) - len(value)) + _IS + value


def briefs(labels: Iterable[str], most: int) -> list[str]:
    """Each label shortened. Those that would read alike lose the words that they share instead."""
    labels = list(labels)
    short, alike = [brief(label, most) for label in labels], defaultdict(list)
    for place, text in enumerate(short):
        alike[text].append(place)
    for places in alike.values():
        if len({labels[place] for place in places}) > 1:
            words = [words_of(labels[place]) for place in places]
            start = max(0, len(shared_start(words)) - 1)
            for place, own in zip(places, words, strict=True):
                rest = "".join(own[start:])
                short[place] = f"… {brief(rest, most - 2)}" if start else shortened(rest, most)
    return short


def _brief_attribute(name: str, most: int) -> str:
    question, _, part = re.sub(r" \[([^][]+)\]$", rf"{_SUBQUESTION}\1", name).rpartition(_SUBQUESTION)
    if len(name) <= most or not question:
        return _both_ends(name, most)
    if (room := most - len(part) - len(_SUBQUESTION)) < _LEAST_FOR_STEM:
        return _both_ends(part, most)
    asked = question if len(question) <= room else "".join(question.partition("?")[:2])  # No instructions.
    return _both_ends(asked, room) + _SUBQUESTION + part


def _both_ends(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    head = "".join(words_of(text[: (most - 1) // 2 + 1] + "x")[:-1]).rstrip()
    tail = "".join(words_of(text[-(most - len(head) - 1) :])[1:])
    return f"{head}… {tail}".rstrip() if head or tail else shortened(text, most)
