"""Writes library.md from the docstrings, and commands.md from the options. Run python -m docs.make_reference.

Neither goes through argparse's formatter or prints an annotation, since those differ between Pythons.
"""

import argparse
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import rock
from rock._cli import _COMMANDS, _parser
from rock._cli.reading_options import add_reading_options

NOTICE = "<!-- Written by python -m docs.make_reference. Change the docstring or the help text instead. -->"

_RETURNED = {
    "Estimator": "rock._estimators.base",
    "Column": "rock._data.settings",
    "ColumnReport": "rock._data.dataset",
    "Verdict": "rock._analysis.verdict",
    "Comparison": "rock._analysis.pairing",
    "TypingTool": "rock._analysis.typing_tool",
    "Tracking": "rock._api.tracking",
    "WaveResult": "rock._tracking.tracking",
}
"""Types that users meet without importing them."""

_INTERNAL = {
    *("Column.why", "Dataset.has_shares", "Dataset.plans", "Dataset.schema", "Model.item_columns"),
    *("Model.single_valued", "Settings.reads_sales", "Settings.stated", "Tracking.moves_of"),
    *("Tracking.on_terms", "Dataset.whole", "Model.agreement_note", "Model.has_low_agreement"),
    "Verdict.warnings",
}
"""Documented for the package's own use, and so no promise."""


def pages() -> dict[str, str]:
    texts = {"library.md": _library(), "commands.md": _commands()}
    return {name: "\n\n".join(filter(None, [NOTICE, *parts])) + "\n" for name, parts in texts.items()}


def _library() -> Iterator[str]:
    yield "# Library reference"
    for module in (rock, rock.datasets, rock.projected):
        yield f"## {module.__name__}"
        yield from _docstring(module)
        things = {name: getattr(module, name) for name in module.__all__}
        for name in sorted(filter(lambda name: callable(things[name]), things), key=lambda n: n[0].isupper()):
            yield from _entry(f"{module.__name__}.{name}", things[name], called=True)
    yield "## Other types"
    yield "The functions and classes above take, return or inherit these. They are not imported by name."
    for name, module in _RETURNED.items():
        yield from _entry(name, getattr(import_module(module), name), called=False)


def _entry(title: str, thing: Any, *, called: bool) -> Iterator[str]:
    yield f"### {title}"
    is_estimator = hasattr(thing, "fit_predict")
    if called and (is_estimator or not inspect.isclass(thing)):
        yield _call(title, thing)
    yield from _docstring(thing)
    if not inspect.isclass(thing):
        return
    home = "rock._estimators" if is_estimator else "rock."
    own = [vars(kind) for kind in reversed(thing.__mro__) if kind.__module__.startswith(home)]
    if is_estimator and called:  # What they share stands once.
        yield "It also has all that an [Estimator](#estimator) has."
        shared = vars(import_module(_RETURNED["Estimator"]).Estimator)
        own = [{name: names[name] for name in names if name not in shared} for names in own]
    for name, member in {name: member for names in own for name, member in names.items()}.items():
        member, full = getattr(member, "__func__", member), f"{thing.__name__}.{name}"
        is_value = isinstance(member, property | cached_property)
        if name.startswith("_") or full in _INTERNAL or not (is_value or inspect.isfunction(member)):
            continue
        if member.__doc__:
            yield f"#### {full}"
            yield "" if is_value else _call(name, member)
            yield from _docstring(member)


def _call(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    shown = inspect.Signature([p for p in bare if p.name not in ("self", "cls")])
    return _fenced(textwrap.fill(f"{name}{shown}", 100, subsequent_indent="    ", break_on_hyphens=False))


def _docstring(thing: Any) -> Iterator[str]:
    """From numpydoc to Markdown."""
    summary, *sections = re.split(r"^(.+)\n-{3,}\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.M)
    yield _markdown(summary)
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        yield f"**{title}**"
        if title == "Examples":
            yield _fenced(text.strip())
        elif title == "Notes":
            yield _markdown(text)
        else:
            yield _listed(text)


def _listed(text: str) -> str:
    """A first line has the name and its type, or in a terse section the name and the description."""
    entries = [entry.partition("\n") for entry in re.split(r"\n(?=\S)", text.strip())]
    is_terse = any(head.endswith(".") for head, _, _ in entries)
    lines = []
    for head, _, rest in entries:
        names, colon, about = head.partition(" : ")
        name = names if " " in names.replace(", ", "") else f"`{names}`"
        more = " ".join(rest.split())
        if colon and not is_terse:
            name, about = f"{name} ({about})", ""
        lines.append(": ".join(filter(None, [name, f"{about} {more}".strip()])))
    return "\n".join(f"- {_markdown(line)}" for line in lines)


def _markdown(text: str) -> str:
    return text.strip().replace("``", "`")


def _fenced(text: str) -> str:
    return f"```text\n{text}\n```"


def _commands() -> Iterator[str]:
    add_reading_options(reading := argparse.ArgumentParser(add_help=False))
    shared = {group.title for group in reading._action_groups if group._group_actions}
    top = _parser()
    commands = next(action.choices for action in top._actions if isinstance(action.choices, dict))
    yield "# Command reference"
    yield from _command(top, shared)
    for name in _COMMANDS:
        commands[name].load()
        yield from _command(commands[name], shared)
    yield "## Reading options"
    yield from _groups(reading, set())


def _command(parser: argparse.ArgumentParser, shared: set[str]) -> Iterator[str]:
    yield f"## {parser.prog}"
    yield " ".join(parser.description.split())
    yield from _groups(parser, shared)
    if any(group.title in shared for group in parser._action_groups):
        yield "It also takes the [reading options](#reading-options)."
    yield parser.epilog and _fenced(parser.epilog)


def _groups(parser: argparse.ArgumentParser, left_out: set[str]) -> Iterator[str]:
    for place, group in enumerate(parser._action_groups):
        actions = [a for a in group._group_actions if a.dest not in ("help", "version", argparse.SUPPRESS)]
        if actions and group.title not in left_out:
            # The first two groups are argparse's own.
            yield f"**{group.title.capitalize()}.** {group.description or ''}".strip() if place > 1 else ""
            yield "\n".join(map(_option, actions))


def _option(action: argparse.Action) -> str:
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    value = " ".join(value) if isinstance(value, tuple) else value + "..." * (action.nargs in ("*", "+"))
    words = filter(None, [", ".join(action.option_strings), value if action.nargs != 0 else ""])
    return f"- `{' '.join(words)}`" + (f": {action.help.replace('%%', '%')}" if action.help else "")


if __name__ == "__main__":
    for page, content in pages().items():
        Path(__file__).with_name(page).write_text(content, encoding="utf-8")
