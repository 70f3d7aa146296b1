"""One HTML file that describes a result."""

from collections.abc import Sequence

import jinja2

from rock._analysis.run import Run
from rock._explain.naming import checked_names

_PAGE = (
    "<!doctype html><h1>{{ title }}</h1><ol start=0>{% for name in names %}<li>{{ name }}{% endfor %}</ol>"
)


def report_html(run: Run, names: Sequence[str] | None = None) -> str:
    page = jinja2.Template(_PAGE, autoescape=True)
    return page.render(title=run.dataset.name, names=checked_names(run, names))
