"""Changes of mind about order lines, in the manner of `rock._io.editing`."""

from dataclasses import replace

from rock._data.dataset import Dataset
from rock._data.settings import MONEY_COLUMNS, NETTING_COLUMNS, SALES_COLUMNS, Settings
from rock._io.editing import with_choices
from rock._io.infer.sales.headings import customer_among

_GOES_WITH = {"currency_column": "rates", "discount_column": "discount_unit", "refund_column": "refund_unit"}


def customer_of(dataset: Dataset) -> str | None:
    """The column that names the customers of order lines, whether or not they are the rows."""
    settings = dataset.settings
    if dataset.layout != "long" or settings.customer_column is not None:
        return None if settings.customer_column is None else str(settings.customer_column)
    return customer_among([column.name for column in dataset.columns if column.name != settings.item_column])


def with_part(settings: Settings, part: str, name: str | None) -> Settings:
    """A column has one part. One that loses its part is left out, or the reader would propose it again."""
    request, former = with_choices(settings), getattr(settings, part)
    choices: dict[str, object] = {
        other: None for other in SALES_COLUMNS if name and getattr(request, other) == name
    }
    ignore = [column for column in request.ignore if column != name]
    if name is None and part != "customer_column":
        ignore.append(former)
    if part == "customer_column" or (name is None and part in MONEY_COLUMNS):
        choices["measure"] = None
    if name is None and part == "customer_column" and any(getattr(request, f) for f in _GOES_WITH.values()):
        choices["measure"] = "presence"  # The user has seen to the money, so the orders keep it.
    if name is None and part in ("customer_column", "amount_column", "price_column"):
        choices |= dict.fromkeys(NETTING_COLUMNS)
    if part in _GOES_WITH:
        choices[_GOES_WITH[part]] = None
    if name is not None and part in ("amount_column", "price_column"):
        choices |= dict.fromkeys(("amount_column", "price_column"))
    if name is not None and settings.layout != "long":
        choices["layout"] = "long"
    request = replace(request, ignore=tuple(ignore))
    return request.changed(**choices | {part: name})


def summary_of(dataset: Dataset, name: str) -> str:
    """``sum`` or ``mean``, for a held-back number."""
    repeats = any(note.kind == "repeated number" and note.facts.column == name for note in dataset.notes)
    return "mean" if repeats or name in dataset.settings.averaged else "sum"


def with_summary(settings: Settings, name: str, summary: str) -> Settings:
    lists = {"sum": settings.summed, "mean": settings.averaged}
    summed, averaged = (
        [*(other for other in names if other != name), *([name] if way == summary else [])]
        for way, names in lists.items()
    )
    return with_choices(settings, summed=summed, averaged=averaged)
