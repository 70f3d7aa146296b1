"""The pages behind a result's story: why this number of segments, how firm they are, and the method."""

import re
from collections.abc import Sequence

from rock._analysis.by_k import search_for, why_this_k
from rock._analysis.verdict import Verdict
from rock._base.messages import unnamed, worded
from rock._base.wording import fixed, percent
from rock._export.facts import Facts, method_story
from rock._export.pages import GREY, Bars, Cell, Page, Series, Table
from rock._solution.methods import GIVEN
from rock._solution.solution import Solution
from rock._solution.wording import warnings_of

_ADVICE = re.compile(r"(?<=\.) Try [^.]*\.$")  # It is for the analyst, who has seen it on the page.
_STABLE = 0.75
_KEY = (
    "Fit is how well the segments account for the data, and one segment scores 0. Stability is how well they "
    f"come back in random parts of the data: from {_STABLE} they are stable."
)


def appendix(solution: Solution, judged: Verdict, pooling: str, second_opinions: Sequence[str]) -> list[Page]:
    cautions = dict.fromkeys(worded(one, unnamed) for one in (*judged.cautions, *warnings_of(solution)))
    facts = [
        ("Verdict", " ".join([_ADVICE.sub("", judged.meaning), *second_opinions])),
        *(("Caution", _ADVICE.sub("", caution)) for caution in cautions),
        ("Evidence", " ".join(judged.figures)),
        *method_story(solution),
        ("Privacy", pooling),
    ]
    headline = f"The verdict on these segments: {judged.heading.lower()}"
    method = Page("method", headline, "Base and method", listing(facts))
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
        lines[k] = search_for(solution).fit_of(solution.labels), percent(scores.shares[:k].min()), "–"
        notes = ["The analyst chose this result. The other rows are those of the automatic settings."]
    lines = dict(sorted(lines.items()))
    fits = {1: 0.0} | {count: float(fixed(line[0], 2).replace(",", "")) for count, line in lines.items()}
    fewer = max((count for count in fits if count < k), default=k)
    step = fits[k] - fits[fewer]
    later = [fits[count] - fits[count - 1] for count in fits if count > k and count - 1 in fits]
    headline = f"Why {k:,} segments: they fit the data better than {fewer}"
    if step <= 0:
        headline = f"Why {k:,} segments: they are a choice, as {fewer} would fit the data as well"
        headline = headline if k > 1 else "One segment is no division"
    elif k + 1 in lines and lines[k][2] != "–" and float(lines[k][2]) >= _STABLE > float(lines[k + 1][2]):
        headline += f", and {k + 1} are not stable"
    elif later and max(later) < step:
        headline = f"Why {k:,} segments: each further one adds less to the fit"
    elif later:
        headline = f"Why {k:,} segments: they are a choice, as the fit goes on rising with more"
    lead = f"The smallest segment holds {lines[k][1]}"
    lead += f", and with {k + 1} it would hold {lines[k + 1][1]}" if k + 1 in lines else ""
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
