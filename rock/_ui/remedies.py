"""Notes and errors as a page words them: by its controls, never by flags or arguments."""

from functools import partial

from rock._base.errors import within_bounds
from rock._base.messages import Setting, worded
from rock._data.settings import MONEY_COLUMNS
from rock._solution.methods import compared_parameters

_FILE_OPTIONS = {
    "sheet": "Sheet",
    "layout": "Layout",
    "header": "Header",
    "header_rows": "Header",
    "skip_rows": "Lines to skip at the top",
    "footer_rows": "And at the end",
    "separator": "Separator",
    "encoding": "Encoding",
    "decimal": "Decimal mark",
    "order_column": "Order column",
    "item_column": "Item column",
    "presence_only": "What counts",
    **dict.fromkeys(
        (
            "customer_column",
            *MONEY_COLUMNS,
            "date_column",
            "measure",
            "summed",
            "averaged",
            "rates",
            "currency_column",
            "discount_column",
            "discount_unit",
            "refund_column",
            "day_first",
            "netting",
            "join_weight",
        ),
        "Customers, money and categories",
    ),
    "series_in": "Series",
    "order": "Roles, scales and values",
    "weight_is_count": "Roles, scales and values",
    "id_column": "Roles, scales and values",
}
_ALWAYS_IN_VIEW = ("n_clusters", "theta", "goodness")


def on_page(message: str | Exception, *, on_data_page: bool = False) -> str:
    """A setting that has no control here goes unnamed."""
    control = partial(_control, where="below" if on_data_page else "on the Data page")
    return within_bounds(worded(message, control).replace("balanced goodness", "the version “Balanced”"))


def _control(setting: Setting, where: str) -> str | None:
    if label := _FILE_OPTIONS.get(setting.name):
        return f"“{label}” {where}"
    parameter = compared_parameters().get(setting.name)
    if parameter and parameter.label and setting.name not in _ALWAYS_IN_VIEW:
        return f"“{parameter.label}” under More settings"
    return None
