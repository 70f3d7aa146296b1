"""The words of the notes on formats, lines, values and columns."""

from rock._base.messages import Message, Setting
from rock._base.wording import counted, listed, named, percent, quoted
from rock._data.notes.facts import Facts, Wording
from rock._data.settings.reasons import in_words

_SHOWN_MARKERS = 12


def _lines(n: Facts) -> str:
    more = [f"{n.count - len(n.lines):,} more"] if n.count > len(n.lines) else []
    return f"{'line' if n.count == 1 else 'lines'} {listed([*map(str, n.lines), *more])}"


def _with_ends(n: Facts) -> str:
    scales = zip(n.names, n["ends"], strict=True)
    return listed(
        [f"{quoted(str(name))} (from {quoted(low)} to {quoted(high)})" for name, (low, high) in scales], 3
    )


def _tallied(n: Facts, most: int = 5) -> str:
    in_order = sorted(n.tally.items(), key=lambda pair: pair[0] != "")
    return listed(
        [f"{quoted(text) if text else 'empty cells'} ({cells:,})" for text, cells in in_order], most
    )


def _merges(n: Facts) -> str:
    return listed(
        [
            f"{quoted(old)} into {quoted(new)}" + (f" in {quoted(column)}" if column else "")
            for column, old, new in n.names
        ]
    )


def _weight(n: Facts) -> tuple[str | Setting, ...]:
    span = f"{quoted(n.column)}, which runs from {n['low']:,.4g} to {n['high']:,.6g}"
    if n["are_counts"]:
        return (f"Each row stands for as many identical ones as its count, {span}.",)
    counts = (" If it counts identical rows, say so", Setting("weight_is_count", True), ".")
    return (
        f"Each row counts by its weight, {span}. If that is no survey weight, leave it out",
        Setting("ignore", n.column),
        ".",
        *(counts if n["are_whole"] else ()),
    )


def _stray_codes(n: Facts) -> str | tuple[str | Setting, ...]:
    apart = f"{_tallied(n)}, which stand{'s' if len(n.tally) == 1 else ''} apart from the answers"
    apart += f" in {named(n.names, 3)}."
    if not n["are_missing"]:
        return f"Kept as values: {apart}"
    return (
        f"Read as missing: {apart} If such codes are answers, keep them",
        Setting("stray_missing", False),
        ".",
    )


def _recodes(n: Facts) -> str:
    pairs = zip(n.names, n["sources"], strict=True)
    return listed([f"{quoted(name)} beside {quoted(source)}" for name, source in pairs], 4)


_FORMATS: Wording = {
    "null characters": lambda n: f"Removed {counted(n.count, 'stray NUL character')} from the text.",
    "encoding": lambda n: (
        f"The text is not UTF-8. It was read as {n['encoding']}; if letters look wrong, set another",
        Setting("encoding"),
        ".",
    ),
    "sheet": lambda n: f"Read the sheet {quoted(n['sheet'])}. The workbook also has {named(n.names)}.",
    "data frame": lambda n: f"Read the data frame {quoted(n['table'])}. The file also has {named(n.names)}.",
    "records within": lambda n: f"The rows are the records under {quoted(n['key'])}.",
    "columns within": lambda n: "The JSON was read as an object of columns, as pandas writes it.",
    "merged cells": lambda n: (
        f"Merged cells stand in each of their rows, which fills {counted(n.count, 'cell')}."
    ),
    "hidden cells": lambda n: (
        f"The sheet hides {listed([counted(count, kind) for kind, count in n.tally.items() if count])}. "
        "What is hidden is read too; delete it from the sheet to leave it out."
    ),
    "value labels": lambda n: f"Value labels stand for the codes in {counted(n.count, 'column')}.",
    "known export": lambda n: f"Recognised as an export of {n['tool']}.",
    "read whole": lambda n: Message("The file was read whole, because ", n["because"], "."),
}

_LINES: Wording = {
    "lines above": lambda n: f"Skipped {counted(n.count, 'line')} above the data, from line {n.lines[0]:,}.",
    "lines below": lambda n: f"Skipped {counted(n.count, 'line')} below the data, from line {n.lines[0]:,}.",
    "empty lines": lambda n: f"Skipped {counted(n.count, 'empty line')}.",
    "repeated header": lambda n: f"Skipped the header where it is repeated, on {_lines(n)}.",
    "short lines": lambda n: (
        f"There are fewer than {n['width']:,} cells on {_lines(n)}; the rest count as missing."
        + (" It is the last line, so the file may be cut off." if n.lines[0] == n["last"] else "")
    ),
    "basket header": lambda n: f"Line {n.lines[0]:,} was taken for a header, not a basket.",
    "odd first basket": lambda n: (
        f"Line {n.lines[0]:,} shares no item with any other. If it is no basket, set it as the header",
        Setting("header", True),
        ".",
    ),
    "row names": lambda n: (
        "The header is one name short, as R writes it, so the first column holds the rows' names."
    ),
    "uncertain header": lambda n: "Nothing shows whether the first line is a header. It was taken for one.",
    "no header": lambda n: "The first line looks like data, so the columns are named by their positions.",
    "deep header": lambda n: f"The header takes {n.count} lines, up to line {n.lines[0]:,}.",
    "renamed columns": lambda n: f"Blank or repeated column names became {named(n.names)}.",
    "matched by position": lambda n: (
        "The columns were matched to the settings by position, for lack of names."
    ),
    "lacking columns": lambda n: f"Not in this file, and so giving no items: {named(n.names)}.",
}

_VALUES: Wording = {
    "decimal comma": lambda n: "Commas in numbers were read as decimal marks.",
    "doubtful decimal": lambda n: (
        f"{quoted(n['text'])} was read as {n['number']:.15g}. If that is wrong, set the decimal mark",
        Setting("decimal"),
        ".",
    ),
    "missing": lambda n: f"Read as missing: {_tallied(n, _SHOWN_MARKERS)}.",
    "like missing": lambda n: (
        f"Read as values: {_tallied(n)}. Add any that means missing to the missing markers."
    ),
    "merged spellings": lambda n: (
        f"Merged spellings: {_merges(n)}. Keep the case if these are different values."
    ),
    "cut sequences": lambda n: (
        f"In {quoted(n.column)}, cut {counted(n.count, 'sequence')} to {n['length']:,} positions."
    ),
    "no items": lambda n: f"{counted(n.count, 'row has', 'rows have')} no items, and so no neighbours.",
}

_ROLES: Wording = {
    "set aside": lambda n: f"{n['role'].capitalize()} ({in_words(n['reason'])}): {named(n.names)}.",
    "personal not held back": lambda n: (
        f"Not held back, as personal data would then reach reports and slides: {named(n.names)}. "
        "If a column holds none, give it a role",
        Setting("columns", {n.names[0]: "held back"}),
        ".",
    ),
    "recodes": lambda n: (
        f"Held back, as one answer would count twice: {_recodes(n)}. To cluster such a column too, use it",
        Setting("use", n.names[0]),
        ".",
    ),
    "recodes in use": lambda n: f"One answer counts twice, and can decide the clusters: {_recodes(n)}.",
    "codes": lambda n: (
        f"Read as codes, not as amounts: {named(n.names)}. To cut one into bins, make it a number",
        Setting("columns", {n.names[0]: "number"}),
        ".",
    ),
    "binned": lambda n: f"Cut into bins: {named(n.names)}.",
    "binned to describe": lambda n: (
        f"Cut into bins: {named(n.names)}. The bins only describe the clusters; "
        "this method works on the numbers."
    ),
    "split answers": lambda n: f"Split into their answers: {named(n.names)}.",
    "pooled codes": lambda n: f"Read as one set of codes: {named(n.names)}. As categories they stay apart.",
    "units": lambda n: f"Read as numbers in {named(n['units'])}: {named(n.names)}.",
    "split positions": lambda n: f"Split into one attribute for each position: {named(n.names)}.",
    "no numbers": lambda n: (
        f"{quoted(n.column)} should hold numbers but has none. Its texts stay as they are."
    ),
    "many values": lambda n: (
        f"The role of a column with more than {n['most']:,} different values is judged by the rows up to "
        f"there: {named(n.names)}."
    ),
}

_QUESTIONS: Wording = {
    "weight": _weight,
    "mean weight": lambda n: (
        f"{counted(n.count, 'row has', 'rows have')} no weight in {quoted(n.column)}, and so the mean, "
        f"{n['mean']:,.6g}."
    ),
    "lacking weight": lambda n: (
        f"The weight {quoted(n.column)} is not in this file, or is empty, so each row counts once."
    ),
    "waiting choices": lambda n: (
        f"Read this way, the file lacks {named(n.names)}. Your choices for such columns are kept."
    ),
    "scales": lambda n: (
        f"Read as scales: {_with_ends(n)}." + (f" Off the scale: {_tallied(n, 3)}." if n.tally else "")
    ),
    "found order": lambda n: (
        f"The order of the answers to {named(n['titles'], 3)} was found from the rows, which do not tell "
        "which end is the top. To turn it round or to do without it, state the order",
        Setting("order"),
        ".",
    ),
    "order shared": lambda n: f"The order of {quoted(n.column)} also serves its battery: {named(n.names)}.",
    "nominal codes": lambda n: (
        f"The numbers in {named(n.names, 3)} are read without an order, as neighbouring ones are no more "
        "alike than distant ones. If they are a scale, put one of them in order",
        Setting("order"),
        ".",
    ),
    "possible id": lambda n: (
        f"{quoted(n.column)} is another whole number in every row. If it is an id, say so",
        Setting("id_column", n.column),
        ".",
    ),
    "unknown values": lambda n: f"{quoted(n.column)} never holds {named(n.names)}. Check the spelling.",
    "stray codes": _stray_codes,
    "tick boxes": lambda n: (
        f"Read as tick boxes, with 1 for a tick and 0 for none: {named(n.names, 3)}."
        + (" Rows without any tick there count as not asked." if n["to_some"] else "")
    ),
    "reworded answers": lambda n: (
        f"Answers that are worded otherwise were matched by their codes in {named(n.names, 3)}."
    ),
    "missing codes": lambda n: f"Read as missing in {named(n.names, 3)}: {_tallied(n)}.",
}

_CLASSES: Wording = {
    "possible class": lambda n: (
        f"{quoted(n.column)} is clustered like any column. Name it as the class to hold it back",
        Setting("class_column", n.column),
        ".",
    ),
    "declared class": lambda n: f"The file marks {quoted(n.column)} as the class, so it is held back.",
    "lacking class": lambda n: (
        f"The class column {quoted(n.column)} is not in this file, so its rows have no class."
    ),
    "baskets without class": lambda n: (
        "These baskets hold items where the settings expect the class, so they have no class."
    ),
    "joined classes": lambda n: (
        f"The classes come from {quoted(n.column)} in the second file, joined by {quoted(n['key'])}."
    ),
    "unmatched rows": lambda n: (
        f"{counted(n.count, 'row has', 'rows have')} no class there. The first is row {n['first']:,}."
    ),
}

_LAYOUTS: Wording = {
    "single items": lambda n: (
        "No basket has more than one item. If a cell lists several, set the layout to table",
        Setting("layout", "table"),
        ", which splits it, or check the separator.",
    ),
    "repeated items": lambda n: (
        f"An item counts once in a basket, so {counted(n.count, 'repeat')} added nothing."
    ),
    "item matrix": lambda n: (
        "Each column is an item"
        + ("." if n["share"] is None else f", present in {percent(n['share'])} of the cells.")
        + (" Only presence counts." if n["presence_only"] else " Absence counts too.")
    ),
    "series": lambda n: (
        f"Each {n['direction'].removesuffix('s')} is a series, read as Up, Down or No change from one step "
        "to the next."
    ),
    "unread prices": lambda n: (
        f"{counted(n.count, 'price is', 'prices are')} no number, and taken as missing."
    ),
    "steps reordered": lambda n: "The steps were put in order of time, the earliest first.",
    "series with gaps": lambda n: (
        "Some series have gaps. Comparing rows only on what both have suits them",
        Setting("missing_cells", "pairwise"),
        ".",
    ),
}

WORDING: Wording = {**_FORMATS, **_LINES, **_VALUES, **_ROLES, **_QUESTIONS, **_CLASSES, **_LAYOUTS}
