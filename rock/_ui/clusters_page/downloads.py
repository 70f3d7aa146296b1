"""The download buttons of a result."""

from collections.abc import Callable
from typing import Any

from rock._base.errors import RockError
from rock._export.recipes import output_name
from rock._ui import downloads
from rock._ui.clusters_page.view import View
from rock._ui.messages import worded
from rock._ui.text import literal


def offer(view: View, label: str, ending: str, make: Callable[[], bytes | str], **options: Any) -> None:
    options.setdefault("width", "content" if options.get("type") == "tertiary" else "stretch")
    downloads.button(label, make, output_name(view.solution.dataset.name, ending), **options)


def refusal_of(check: Callable[[], object]) -> str | None:
    """Asked beforehand, so that the page offers no file that cannot be made."""
    try:
        check()
    except RockError as error:
        return literal(worded(error))
    return None
