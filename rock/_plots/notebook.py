"""A solution as a notebook shows it."""

from html import escape

from rock._analysis.describing import describe
from rock._analysis.naming import names_of
from rock._base.bidi import isolated
from rock._base.wording import counted
from rock._plots.style import Legend
from rock._solution.contingency import OUTLIERS
from rock._solution.solution import Solution
from rock._solution.wording import subtitle_of, title_of, warnings_of

_MOST_CLUSTERS, _MOST_SENTENCES = 12, 3
_CELL = '<td style="text-align:left;vertical-align:top">'


def summary_html(solution: Solution) -> str:
    """The clusters with their names, sizes and main traits. It leaves out the verdict, which takes time."""
    settings = f" ({subtitle_of(solution)})" if subtitle_of(solution) else ""
    settings += ", and then edited by hand" if solution.edits else ""
    found = f"{counted(solution.n_clusters, 'cluster')} in {counted(len(solution.labels), 'row')}"
    numbers = [number for number in solution.contingency.numbers if number < _MOST_CLUSTERS]
    names = [*names_of(solution), OUTLIERS]
    lines = "".join(_line(solution, number, names[number]) for number in numbers)
    notes = [f"Warning: {warning}" for warning in warnings_of(solution)]
    if solution.n_clusters > _MOST_CLUSTERS:
        notes.insert(0, f"These are the {_MOST_CLUSTERS} largest clusters.")
    return (
        # Notebooks would set what stands between two dollar signs as a formula.
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>{_text(solution.dataset.name)}</b>: {found}, by {_text(title_of(solution) + settings)}</p>"
        f"<table><tbody>{lines}</tbody></table>{''.join(f'<p>{_text(note)}</p>' for note in notes)}"
        "<p>See also <code>.verdict</code>, <code>.profile()</code> and <code>.plot(kind)</code>.</p></div>"
    )


def _line(solution: Solution, number: int, name: str) -> str:
    description = describe(solution, number)
    sentences = [*description.clustered[:_MOST_SENTENCES], *description.held_back[:1]]
    cells = (
        f'<span style="color:{Legend.of(solution).colour(number)}">■</span>&nbsp;{number}',
        f"<b>{_text(name)}</b><br>{_text(description.size)}",
        "<br>".join(map(_text, sentences)),
    )
    return "<tr>" + "".join(f"{_CELL}{cell}</td>" for cell in cells) + "</tr>"


def _text(text: str) -> str:
    """A dollar sign gets an element of its own, since not every notebook heeds the classes above."""
    return escape(isolated(text)).replace("$", "<span>$</span>")
