"""The pages behind a result's story: why this number of segments, how firm they are, and the method."""

import math
from collections.abc import Sequence

from rock._analysis.by_k import why_this_k
from rock._analysis.likelihood_score import fit_score
from rock._analysis.verdict import Verdict
from rock._base.messages import unnamed, worded
from rock._base.wording import counted, fixed, percent
from rock._export.facts import Facts, method_story
from rock._export.pages import GREY, Bars, Cell, Page, Series, Table
from rock._solution.methods import GIVEN
from rock._solution.solution import Solution
from rock._solution.wording import warnings_of

_KEY = (
    "Fit is how well the segments account for the data, and one segment scores 0. Stability is how well they "
    "come back in random parts of the data: from 0.75 they are stable."
)


def appendix(solution: Solution, judged: Verdict, pooling: str, second_opinions: Sequence[str]) -> list[Page]:
    cautions = dict.fromkeys(worded(one, unnamed) for one in (*judged.cautions, *warnings_of(solution)))
    facts = [
        ("Verdict", " ".join([judged.meaning, *second_opinions])),
        *(("Caution", caution) for caution in cautions),
        ("Evidence", " ".join(judged.figures)),
        *method_story(solution),
        ("Privacy", pooling),
    ]
    headline = f"The verdict on these segments: {judged.heading.lower()}"
    method = Page("method", headline, "Base, method and settings", listing(facts))
    return (
        [_why_this_number(solution), method] if solution.n_clusters and solution.method != GIVEN else [method]
    )


def listing(facts: Facts) -> Table:
    return Table([], [[Cell(topic, strong=True), Cell(detail)] for topic, detail in facts if detail])


def _why_this_number(solution: Solution) -> Page:
    """The evidence for the result's own number. A result that the search did not find has its own row."""
    by_k, k, scores = why_this_k(solution), solution.n_clusters, solution.contingency
    lines = {
        int(line["k"]): (float(line["fit"]), percent(line["smallest_share"]), fixed(line["stability"], 2))
        for line in by_k.table.to_dict("records")
    }
    notes = [
        by_k.reason
        if by_k.suggested == k
        else f"The analyst chose {k:,}; the automatic choice is {by_k.suggested}."
    ]
    if (
        solution.method != "auto"
        or solution.edits
        or solution.clustering.parameters.n_clusters != k
        or k not in lines
    ):
        lines[k] = fit_score(solution.dataset.items, solution.labels), percent(scores.shares[:k].min()), "–"
        notes = ["The analyst chose this result. The other rows are those of the automatic settings."]
    lines = dict(sorted(lines.items()))
    fits = {1: 0.0} | {count: float(fixed(line[0], 2).replace(",", "")) for count, line in lines.items()}
    headline = f"Why {counted(k, 'segment')}: the fit is {fixed(fits[k], 2)}"
    if (step := fits[k] - fits.get(k - 1, fits[k])) > 0:
        headline = f"Why {k} segments: the last adds {fixed(step, 2)} to the fit"
        if (after := fits.get(k + 1, math.inf) - fits[k]) < step:
            headline += f", and one more {fixed(after, 2) if after > 0 else 'adds nothing'}"
    lead = f"The smallest holds {lines[k][1]}" + f", and stability is {lines[k][2]}" * (lines[k][2] != "–")
    if k + 1 in lines and lines[k][2] != "–":
        lead += f". With {k + 1} segments, those are {lines[k + 1][1]} and {lines[k + 1][2]}"
    rows = [
        [Cell(text, strong=count == k) for text in (f"{count:,}{' (chosen)' * (count == k)}", *line[1:])]
        for count, line in lines.items()
    ]
    values = [line[0] for line in lines.values()]
    series = Series("Fit", values, [fixed(fit, 2) for fit in values], [0 if n == k else GREY for n in lines])
    table = Table([Cell("Segments"), Cell("Smallest segment"), Cell("Stability")], rows)
    return Page(
        "why",
        headline,
        lead,
        Bars(table, [series]),
        "",
        [*notes, _KEY],
    )
