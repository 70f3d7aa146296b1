"""What a text says, whatever its capitals, inner spaces, form of a character or final full stop."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

_FULL_WIDTH = {0xFEE0 + point: point for point in range(0x21, 0x7F)}
_PLAIN_FORMS = _FULL_WIDTH | str.maketrans("‘’“”–", "''\"\"-")
_WHOLE_WITH_POINT = re.compile(r"(-?[0-9]+)\.00?")
"""pandas and SPSS save the code 1 as 1.0 and 1.00."""
_NON_ANSWER = re.compile(
    r"(i'm |am )?("
    r"(do ?n[o']?t|can ?n?[o']?t|could ?n[o']?t) (know|say|choose|remember|recall|tell|use|understand).*"
    r"|(would )?(prefer|rather) not.*|(not sure|unsure|unfamiliar|never heard|have ?n[o']?t (heard|used)).*"
    r"|(does|did) ?n[o']?t apply.*|(not applicable|no opinion|no answer|no response|refus|declined).*"
    r"|dk|dk/\w+|n/?a|not (asked|answered|stated)|inapplicable|unknown|skipped|missing|other|.* \(missing\)"
    r"|wei(ss|ß) (ich )?nicht|keine angabe|(je )?ne sai[st] pas|no s(é|abe).*|ns/nc|non so|weet niet|não sei"
    r"|no (aplica|contesta|responde|conoce).*|nie wiem|trudno powiedzieć|vet (ej|inte|ikke)|en osaa sanoa"
    r"|затрудняюсь.*|не знаю|[わ分]からない|不知道|不清楚|(잘 )?모르겠\w+|모름"
    r"|tidak tahu|bilmiyorum|fikrim yok"
    r")"
)
_NUMBERING = re.compile(r"^\(?(-?\d{1,2})(?:\s*[-=.:)(](?: ?-)?\s*|\s+)(?=[^\W\d])|\s*\((\d{1,2})\)$")


def narrow(text: str) -> str:
    """With full-width digits and letters as plain ones."""
    return text.translate(_FULL_WIDTH)


def folded(text: str, keep_case: bool = False) -> str:
    """The same for every spelling of one value."""
    if text.isascii() and text.isalnum():
        return text if keep_case else text.lower()
    text = " ".join(text.split())
    if keep_case:
        return text
    if "." in text and (whole := _WHOLE_WITH_POINT.fullmatch(text)):
        return whole[1]
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_FORMS)
    return (text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text).casefold()


def usual_spellings(texts: Sequence[str], counts: np.ndarray, keep_case: bool) -> tuple[str, ...]:
    """The commonest spelling of each value. Digits have only one, and are not listed."""
    usual: dict[str, str] = {}
    pairs = zip((-counts).tolist(), texts, strict=True)
    for _, text in sorted(pair for pair in pairs if not pair[1].isdigit()):
        usual.setdefault(folded(text, keep_case), text)
    return tuple(sorted(usual.values()))


def respelled(
    texts: Sequence[str], spellings: Sequence[str], keep_case: bool, *, on_a_scale: bool = False
) -> list[str]:
    """A value that is not among `spellings` stays as typed, so that it depends on no other line.

    Only `on_a_scale` is 7 surely the 7.0 of the spellings.
    """
    known = set(spellings)
    new = [
        text
        for text in texts
        if text not in known and (on_a_scale or not (text.isascii() and text.isdigit()))
    ]
    usual = {folded(text, keep_case): text for text in spellings} if new else {}
    keys = {text: folded(text, keep_case) for text in new}
    changed = {text: usual.get(key, key if key.isdigit() else text) for text, key in keys.items()}
    return [changed.get(text, text) for text in texts]


@lru_cache(maxsize=4096)
def is_non_answer(text: str) -> bool:
    """As "don't know" is: an answer, but at no place on a scale."""
    return _NON_ANSWER.fullmatch(bare_words(text)) is not None


@lru_cache(maxsize=4096)
def numbering(text: str) -> int | None:
    """The 5 of ``5 - Very likely``."""
    match = _NUMBERING.search(text)
    return int(next(filter(None, match.groups()))) if match else None


def bare_words(text: str) -> str:
    """An answer without its numbering."""
    return _NUMBERING.sub("", folded(text)).replace("_", " ").removeprefix("i ")


def plain_number(text: str) -> float:
    """A number as programs write it, or NaN. Cells go through `Lexicon`, which knows how people do."""
    try:
        return float(text)
    except ValueError:
        return math.nan
