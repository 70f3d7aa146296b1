import pytest

from rock._plots import style
from rock._ui.text import literal


@pytest.mark.parametrize(
    "text", ["Found 1,728 rows (50%), not 0.73.", "odor = foul", "don't know / N/A", "año_2"]
)
def test_ordinary_words_are_left_alone(text):
    assert literal(text) == text


@pytest.mark.parametrize(
    "word", ["$5", "*a*", "_a_", "->", "--", "#", "[a](b)", "a.com", "a@b", ":red[a]", "&lt;", "\\"]
)
def test_whatever_markdown_could_read_is_set_as_code(word):
    assert literal(f"x\n\n{word}") == f"x ` {word} `"


def test_backticks_and_list_numbers_do_not_escape():
    assert literal("a``b") == "``` a``b ```"
    assert not literal("1. first").startswith("1.")


def test_plot_text_is_escaped_and_shortened():
    assert style.literal("<b>&%{x}") == "&lt;b&gt;&amp;&#37;{x}"
    assert style.literal("abcdefghij", 6) == "abc…ij"
