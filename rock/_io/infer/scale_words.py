"""Puts answers in order by their words: the common scales, mostly in English, and bands such as ``18-29``."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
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
    "i, ii, iii, iv, v, vi, vii, viii",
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

_CLAUSE = re.compile(r" [|/] ?| ?[|/] |[,:] | [-(]")
"""Between an answer and its translation or explanation."""

_MINUTES = {"minute": 1, "hour": 60, "day": 1_440, "week": 10_080, "month": 43_200, "year": 518_400}
_PERIOD = re.compile("|".join(_MINUTES))
_RATE = re.compile(r"(.*)\b(?:(?:a|per|every|each)\b(.*?))?(day|week|month|year)(?(2)s?|ly)\b.*")
_TIMES = {"twice": 2, "other": 2, "few": 2.5, "several": 3, "multiple": 3}
_RATES = {"never": 0, "less often": 1e-9, "rarely": 1e-9, "most days": 0.8}

_NUMBER = re.compile(r"(\d+(?:[,.' ]\d{3})*(?!\d))(?:[.,](\d+))?(k\b)?")
_UNIT = r"[^\d#]{0,20}"
_RANGE = re.compile(rf"{_UNIT}#{_UNIT}[^\d#:/x*+.,]{_UNIT}#{_UNIT}")
_ALONE = re.compile(rf"{_UNIT}#{_UNIT}")
_COUNT = re.compile(r"\d+(?:-?[^\W\d]+)?(?: \w\D*)?")
_BELOW = re.compile(r"[<≤]|\b(under|less|below|fewer|younger|up to|unter|bis|weniger|moins|menos)\b")
_ABOVE = re.compile(r"[>≥+]|\b(over|more|above|older|greater|up|plus|über|ab|mehr|älter|más)\b|以上|이상")
_NOTHING = ("none", "never")
_VERY = re.compile(
    r"very|muy|muito|molto|très|sehr|zeer|mycket|meget|bardzo|velmi|очень|çok|sangat|erittäin|totalmente"
    r"|非常に?|とても|大変|很|매우"
)


def worded_scale(texts: Collection[str]) -> list[str]:
    """The most of these answers that one common wording puts in order, lowest first. Empty if too few."""
    return list(_in_order(frozenset(texts))) if len(texts) >= FEWEST_STEPS else []


@lru_cache(maxsize=1024)
def _in_order(texts: frozenset[str]) -> list[str]:
    words = {text: bare_words(text) for text in sorted(texts)}
    order = _by_wording(words)
    for parts in _telling_parts(words):
        found = _by_wording(parts) if len(set(parts.values())) == len(parts) else []
        if len(found) >= max(len(order) + 1, len(texts) - 1):
            order = found
    return order


def _telling_parts(words: dict[str, str]) -> Iterator[dict[str, str]]:
    """The step may be only a part of each answer, as in "Yes, very", "Often (weekly)" and "High risk"."""
    for side in (0, -1):
        yield {text: _CLAUSE.split(word)[side] for text, word in words.items()}
    split = {text: word.split() for text, word in words.items()}
    shared = set.intersection(*map(set, split.values()))
    yield {text: " ".join(word for word in own if word not in shared) for text, own in split.items()}
    yield {text: "".join(own[:1]) for text, own in split.items()}


def _by_wording(words: dict[str, str]) -> list[str]:
    plain = {text: re.sub(r"^(an?|about a|to an?|the) ", "", word) for text, word in words.items()}
    readings: list[dict[str, float]] = [
        {text: steps[word] for text, word in plain.items() if word in steps} for steps in _STEPS
    ]
    rates = {text: rate for text, word in words.items() if (rate := _times_a_day(word)) is not None}
    best = max([*readings, _graded(words), rates], key=len)
    return sorted(best, key=lambda t: (best[t], t)) if len(set(best.values())) >= FEWEST_STEPS else []


def _times_a_day(word: str) -> float | None:
    """Of "weekly", "2-3 times a month", "every other day" and the like."""
    rate = _RATE.fullmatch(word.replace("daily", "dayly").replace("annual", "year"))
    if rate is None or re.search("minute|hour", word):
        return _RATES.get(word)
    times, every = (
        next(
            (
                _TIMES.get(w) or float(w)
                for w in re.findall(r"\d+|[a-z]+", part)
                if w in _TIMES or w.isdecimal()
            ),
            1,
        )
        for part in (rate[1], rate[2] or "")
    )
    hedge = 0.9 if _BELOW.search(word) or "almost" in word else 1.1 if _ABOVE.search(word) else 1
    return hedge * times / (every or 1) * _MINUTES["day"] / _MINUTES[rate[3]]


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


def mirrored_scale(texts: Collection[str], known: Collection[Sequence[str]]) -> list[str]:
    """Very A, A, somewhat A, a middle, somewhat B, B and very B, or most of them. Either end may be the top.

    The `known` scales of the file add their words for "very", and "not B" may stand for the side of A.
    """
    words = {bare_words(text): text for text in sorted(texts)}
    ends = (map(bare_words, end) for order in known for end in (order[:2], order[:-3:-1]))
    learnt = {re.escape(end.replace(beside, "").strip()) for end, beside in ends if beside in end} - {""}
    very = re.compile("|".join([*sorted(learnt, key=lambda word: (-len(word), word)), _VERY.pattern]))
    poles = {very.sub("", word).strip(): word for word in words if very.search(word)}
    sides: dict[str, list[str]] = {pole: [] for pole in sorted(poles, key=len, reverse=True)}
    middle: list[str] = []
    for word in (word for word in words if word not in poles.values()):
        rest, held = word, []
        for pole in sides:
            held += [pole] * (pole in rest)
            rest = rest.replace(pole, "")
        (sides[held[0]] if len(held) == 1 else middle).append(word)
    weaker = [[word for word in own if word != pole] for pole, own in sides.items()]
    if len(sides) not in (1, 2) or "" in sides or max(map(len, [middle, *weaker])) > 1:
        return []
    halves = [[poles[pole], *sorted(own, key=len)] for pole, own in sides.items()]
    if len(halves) == 1:
        halves = [weaker[0], halves[0][:-1]] if len(halves[0]) == FEWEST_STEPS else [[], []]
    elif min(map(len, halves)) < 2:
        return []
    order = [*halves[0], *middle, *halves[1][::-1]]
    return [words[word] for word in order] if len(order) >= FEWEST_STEPS else []


def has_degrees(answers: Collection[str]) -> bool:
    """Whether one is "very" something that another names too."""
    words = set(map(bare_words, answers))
    poles = {_VERY.sub("", word).strip() for word in words if _VERY.match(word)}
    return any(sum(pole in word for word in words) > 1 for pole in poles - {""})


def ordered_like(answers: Collection[str], known: Collection[Sequence[str]]) -> list[str]:
    """By a known scale that has these answers, or has them with another word, as "clear" is to "useful"."""
    if len(answers) < FEWEST_STEPS:
        return []
    own = _around_a_word(answers)
    for order in known:
        if set(order).issuperset(answers):
            return list(order)
        if own and own.keys() <= (steps := _around_a_word(order)).keys():
            return [own[step] for step in steps if step in own]
    return []


def _around_a_word(answers: Collection[str]) -> dict[str, str]:
    core = max(sorted(answers), key=lambda word: sum(word in answer for answer in answers))
    forms = {answer.replace(core, "…"): answer for answer in answers}
    return forms if 2 * sum("…" in form for form in forms) > len(forms) + 1 else {}


def in_rising_order(answers: Collection[str]) -> list[str]:
    """Those of the folded answers that are bands or counts. Empty if too few, or if any two overlap."""
    numbered = [answer for answer in answers if _NUMBER.search(answer)]
    periods = [_PERIOD.findall(answer) for answer in numbered]
    in_minutes = all(periods) and len({period for own in periods for period in own}) > 1
    bands = {answer: limits for answer in answers if (limits := _limits(answer, in_minutes))}
    if len(bands) < FEWEST_STEPS - 1:
        return []
    lone = sorted((low, answer) for answer, (low, high) in bands.items() if low == high > -math.inf)
    # In any language, a lone number that is where the lowest range starts is all below it.
    if ranges := [(low, high) for low, high in bands.values() if -math.inf < low < high < math.inf]:
        bands |= {answer: (-math.inf, number) for number, answer in lone if number == min(ranges)[0]}
    # After "to 10" and "to 50", a 50 in other words is all above it.
    elif len(lone) > FEWEST_STEPS and lone[-1][0] == lone[-2][0]:
        usual = _NUMBER.split(lone[-3][1])[0]
        bands |= {a: (n, math.inf) for n, a in lone[-2:] if _NUMBER.split(a)[0] != usual}
    # Counts that start at 1 or 2 leave room for one word, such as "none" or "first time".
    if len(words := [a for a in answers if a not in bands]) == 1 and min(bands.values())[0] in (1, 2):
        bands |= {word: (-math.inf, -math.inf) for word in words if word not in numbered}
    order = sorted(bands, key=bands.__getitem__)
    are_amounts = any(low < high for low, high in bands.values()) or _are_counts(numbered)
    are_apart = all(bands[a][1] <= bands[b][0] and bands[a] != bands[b] for a, b in pairwise(order))
    return order if len(order) >= FEWEST_STEPS and are_amounts and are_apart else []


def _are_counts(answers: list[str]) -> bool:
    """A number first, and mostly one thing after it: "2 cars" and "3 cars", but not "2 bus" and "3 tram"."""
    if len(answers) < FEWEST_STEPS or not all(map(_COUNT.fullmatch, answers)):
        return False
    things = Counter(answer.split()[-1].lstrip("0123456789") for answer in answers)
    thing, times = things.most_common(1)[0]
    is_a_word = len(thing) > 1 or not thing.isascii() or (not thing and len(things) > 1)
    return is_a_word and 2 * times > len(answers)


def _limits(answer: str, in_minutes: bool) -> tuple[float, float] | None:
    if answer in _NOTHING:
        return -math.inf, -math.inf
    if not (matches := list(_NUMBER.finditer(answer))):
        return None
    numbers = [float(re.sub(r"\D", "", m[1]) + f".{m[2] or ''}") * (1000 if m[3] else 1) for m in matches]
    if in_minutes:
        periods = (_PERIOD.search(answer, match.end()) for match in matches)
        numbers = [n * _MINUTES[p[0]] if p else n for n, p in zip(numbers, periods, strict=True)]
    form = _NUMBER.sub("#", answer).replace("_", " ")
    if len(numbers) == 2 and _RANGE.fullmatch(form):
        low, high = numbers
        # The thousands of "25-50k" are written once.
        if matches[1][3] and not matches[0][3] and low * 1000 <= high:
            low *= 1000
        return (low, high) if low <= high else None
    if len(numbers) > 1 or not _ALONE.fullmatch(form):
        return None
    if _BELOW.search(form):
        return -math.inf, numbers[0]
    return numbers[0], math.inf if _ABOVE.search(form) else numbers[0]
