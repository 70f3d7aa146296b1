"""Keeps users' text literal where Streamlit reads Markdown."""

import re

# Words and numbers with ordinary punctuation, which Markdown leaves alone.
_PLAIN = re.compile(r"""[("'‘“]*(?:[^\W_]+(?:[-_/'’][^\W_]+)*|[−-]?\d[\d,.]*)%?[)"'’”,.;:?!…]*|[=&×–—·…/]""")
_JOINER = "\u2060"


def literal(text: object) -> str:
    """For any Markdown or label: a word that could be interpreted is set as code."""
    words = [word if _PLAIN.fullmatch(word) else _code(word) for word in str(text).split()]
    numbered = words and re.fullmatch(r"\d+[.)]", words[0])  # It would start a list.
    return (_JOINER if numbered else "") + " ".join(words)


def _code(word: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", word)), default=0) + 1)
    return f"{fence} {word.replace(':material/', f':{_JOINER}material/')} {fence}"
