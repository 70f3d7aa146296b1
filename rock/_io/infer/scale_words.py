"""Puts answers in order by their words: the common scales, mostly in English, and bands such as ``18-29``."""

import math
import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from rock._data.spelling import bare_words

FEWEST_STEPS = 3


# Each ladder runs from the lowest step to the highest. A bar parts the wordings of one step.
_LADDERS = (
    "never|none of the time|not at all, almost never|hardly ever|very rarely, rarely|seldom|not often, "
    "a little of the time|once in a while|infrequently, occasionally, sometimes|some of the time, "
    "about half the time|half the time, fairly often|quite often, often|frequently|regularly, "
    "very often|very frequently, usually|most of the time|mostly, almost always|nearly always, "
    "always|all of the time|all the time",
    "never, less often|rarely, less than once a year, once a year|yearly|annually, "
    "few times a year|several times a year, less than once a month|less than monthly, once a month|monthly, "
    "few times a month|several times a month|multiple times a month|2-3 times a month, "
    "less than once a week, once a week|weekly, "
    "few times a week|several times a week|multiple times a week|2-3 times a week, 4-6 times a week, "
    "most days|almost every day|almost daily, once a day|daily|every day, "
    "few times a day|several times a day|multiple times a day|more than once a day",
    "nie|niemals|jamais|nunca|mai|nooit, selten|rarement|rara vez|raramente|casi nunca|zelden, "
    "manchmal|gelegentlich|parfois|a veces|às vezes|a volte|soms, "
    "oft|häufig|souvent|a menudo|frecuentemente|frequentemente|spesso|vaak, "
    "sehr oft|sehr häufig|très souvent|casi siempre, immer|toujours|siempre|sempre|altijd",
    "not at all, several days, more than half the days, nearly every day",
    "terrible|awful|extremely bad, very poor|very bad, poor|bad, below average|somewhat bad, "
    "fair|only fair|average|acceptable|adequate|satisfactory|ok|okay|neutral|neither good nor bad"
    "|neither good nor poor, above average|somewhat good, good, very good|great, "
    "excellent|extremely good, outstanding|exceptional",
    "none|not at all|nothing|none at all|nothing at all, very little|hardly any|hardly at all, "
    "not much|not very much|not too much|not really, little|only a little|little bit|slightly|few, "
    "some|somewhat, moderate amount|moderately|fair amount, quite a bit|quite a lot|much, "
    "lot|very|very much|many, great deal|extremely, completely|all",
    "far too little|much too little, too little|too few|not enough, about right|just right|right amount, "
    "too much|too many, far too much|much too much",
    "none, very low, low, medium|middle|moderate|average, high, very high",
    "none|absent, very mild|minimal, mild, moderate, severe, very severe|extreme",
    "definitely not|definitely no|definitely will not|definitely would not, "
    "probably not|probably no|probably will not|probably would not, maybe|possibly|might or might not, "
    "probably|probably yes|probably will|probably would, "
    "definitely|definitely yes|definitely will|definitely would",
)
_STEPS = tuple(
    {wording: step for step, wordings in enumerate(ladder.split(", ")) for wording in wordings.split("|")}
    for ladder in _LADDERS
)

# How far a word takes an answer from the middle, as in "somewhat agree" and "not very likely".
_BARE = 4.0
_DEGREES = {
    **dict.fromkeys(("not at all", "at all not"), -7.0),
    "not": -4.0,
    **dict.fromkeys(("not very", "not too", "not so", "not that", "not really"), -2.0),
    **dict.fromkeys(("slightly", "a little", "little", "a bit", "mildly", "of little"), 1.0),
    **dict.fromkeys(("somewhat", "tend to", "partly", "partially"), 2.0),
    **dict.fromkeys(("moderately", "fairly", "rather", "pretty"), 3.0),
    **dict.fromkeys(("quite", "mostly"), 4.5),
    **dict.fromkeys(("very", "much", "a lot", "very much"), 5.0),
    **dict.fromkeys(("strongly", "highly", "a great deal"), 6.0),
    **dict.fromkeys(("extremely", "very strongly"), 7.0),
    **dict.fromkeys(("completely", "totally", "entirely", "fully", "absolutely", "definitely"), 8.0),
}
_ANY_DEGREE = "|".join(sorted(_DEGREES, key=len, reverse=True))
_GRADED = re.compile(rf"(?:({_ANY_DEGREE})(?: |$))?(.*?)(?: ({_ANY_DEGREE}|at all))?")
_MIDDLE = re.compile(r"neutral|undecided|indifferent|no change|(about |stayed )?the same|neither\b.*")
_OPPOSITES = {
    "oppose": "support",
    "difficult": "easy",
    "hard": "easy",
    "negative": "positive",
    "worse": "better",
    "less": "more",
    "false": "true",
    "bad": "good",
    "poor": "good",
}
_SYNONYMS = {"favor": "support", "favour": "support", "importance": "important"}
_NEGATING = re.compile(r"(?:dis|un|in|im|ir)(.{4,})")

_TRANSLATION = re.compile(r" [|/] ?| ?[|/] ")
"""Between the two languages of one answer."""

_NUMBER = re.compile(r"(\d+(?:[,.' ]\d{3})*(?!\d))(?:[.,](\d+))?(k\b)?")
_UNIT = r"[^\d#]{0,20}"
_RANGE = re.compile(rf"{_UNIT}#{_UNIT}[^\d#:/x*+.,]{_UNIT}#{_UNIT}")
_ALONE = re.compile(rf"{_UNIT}#{_UNIT}")
_BELOW = re.compile(r"[<≤]|\b(under|less|below|fewer|younger|up to|unter|bis|weniger|moins|menos)\b")
_ABOVE = re.compile(r"[>≥+]|\b(over|more|above|older|greater|up|plus|über|ab|mehr|älter|más)\b|以上|이상")
_NOTHING = ("none", "never")
_VERY = re.compile(
    r"muy|muito|molto|très|sehr|zeer|mycket|meget|bardzo|velmi|очень|çok|sangat|erittäin|totalmente"
    r"|非常に?|とても|大変|很|매우"
)


def worded_scale(texts: Collection[str]) -> list[str]:
    """The most of these answers that one common wording puts in order, lowest first. Empty if too few."""
    return list(_in_order(frozenset(texts))) if len(texts) >= FEWEST_STEPS else []


@lru_cache(maxsize=1024)
def _in_order(texts: frozenset[str]) -> list[str]:
    words = {text: bare_words(text) for text in sorted(texts)}
    if all(_TRANSLATION.search(word) for word in words.values()):
        for side in (0, -1):
            halves = {_TRANSLATION.split(word)[side]: text for text, word in words.items()}
            if len(order := _in_order(frozenset(halves))) >= max(FEWEST_STEPS, len(texts) - 1):
                return [halves[half] for half in order]
    plain = {text: re.sub(r"^(an?|about a|to an?|the) ", "", word) for text, word in words.items()}
    readings: list[dict[str, float]] = [
        {text: steps[word] for text, word in plain.items() if word in steps} for steps in _STEPS
    ]
    best = max([*readings, _graded(words)], key=len)
    return (
        sorted(best, key=lambda text: (best[text], text)) if len(set(best.values())) >= FEWEST_STEPS else []
    )


def _graded(words: dict[str, str]) -> dict[str, float]:
    """Degrees of one quality and of its opposite, whichever quality it is."""
    parts = {text: _degree_and_quality(word) for text, word in words.items() if not _MIDDLE.fullmatch(word)}
    qualities = {quality for _, quality in parts.values()}
    by_quality: dict[str, dict[str, float]] = {}
    for text, (degree, quality) in parts.items():
        sign, pole = _pole(quality, qualities)
        by_quality.setdefault(pole, {})[text] = sign * degree
    unnamed = by_quality.pop("", {})
    middle = {text: 0.0 for text in words if text not in parts}
    graded = max(by_quality.values(), key=len, default={})
    return graded | unnamed | middle if len(graded) > 1 or not graded else {}


def _degree_and_quality(word: str) -> tuple[float, str]:
    match = _GRADED.fullmatch(word)
    before, quality, after = match.groups() if match else (None, word, None)
    degree = "not at all" if after == "at all" else before or after
    return _DEGREES.get(degree or "", _BARE), _SYNONYMS.get(quality, quality)


def _pole(quality: str, qualities: Collection[str]) -> tuple[int, str]:
    """Which way a quality points, and its positive form. "Important" is not the opposite of "portant"."""
    if quality in _OPPOSITES:
        return -1, _OPPOSITES[quality]
    negated = _NEGATING.fullmatch(quality)
    if negated and (negated[1] in qualities or quality.startswith(("dis", "un"))):
        return -1, negated[1]
    return 1, quality


def mirrored_scale(texts: Collection[str]) -> list[str]:
    """Very A, A, perhaps a middle, B and very B. Which of A and B is the top, the words do not tell."""
    words = {bare_words(text): text for text in sorted(texts)}
    poles = {
        text: words.get(_VERY.sub("", word).strip()) for word, text in words.items() if _VERY.search(word)
    }
    middle = [text for text in words.values() if text not in (*poles, *poles.values())]
    if len(poles) != 2 or len(set(poles.values()) - {None}) != 2 or len(middle) > 1:
        return []
    (first, second), (last, fourth) = poles.items()
    return [first, str(second), *middle, str(fourth), last]


def in_rising_order(answers: Collection[str]) -> list[str]:
    """Those of the folded answers that are bands. Empty if they are too few, or if any two overlap."""
    bands = {answer: limits for answer in answers if (limits := _limits(answer))}
    # In any language, a lone number that is where the lowest range starts, or less, is all below it.
    if ranges := [(low, high) for low, high in bands.values() if -math.inf < low < high < math.inf]:
        for answer, (low, high) in bands.items():
            if low == high == min(ranges)[0]:
                bands[answer] = -math.inf, high
    # Counts that start at 1 or 2 leave room for one word, such as "none" or "first time".
    if len(words := [a for a in answers if a not in bands]) == 1 and min(bands.values(), default=(0,))[0] in (
        1,
        2,
    ):
        bands |= {word: (-math.inf, -math.inf) for word in words if not _NUMBER.search(word)}
    order = sorted(bands, key=bands.__getitem__)
    has_range = any(low < high for low, high in bands.values())
    are_apart = all(bands[a][1] <= bands[b][0] and bands[a] != bands[b] for a, b in pairwise(order))
    return order if len(order) >= FEWEST_STEPS and has_range and are_apart else []


def _limits(answer: str) -> tuple[float, float] | None:
    if answer in _NOTHING:
        return -math.inf, -math.inf
    if not (matches := _NUMBER.findall(answer)):
        return None
    numbers = [
        float(re.sub(r"\D", "", whole) + f".{part}") * (1000 if k else 1) for whole, part, k in matches
    ]
    form = _NUMBER.sub("#", answer)
    if len(numbers) == 2 and _RANGE.fullmatch(form):
        low, high = numbers
        # The thousands of "25-50k" are written once.
        if matches[1][2] and not matches[0][2] and low * 1000 <= high:
            low *= 1000
        return (low, high) if low <= high else None
    if len(numbers) > 1 or not _ALONE.fullmatch(form):
        return None
    if _BELOW.search(form):
        return -math.inf, numbers[0]
    return numbers[0], math.inf if _ABOVE.search(form) else numbers[0]
