"""The choices for a whole file: the public face of both the reading options and the reading plan."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from rock._base.errors import RockError
from rock._data.settings.checks import (
    SETTINGS_CHECKS,
    check_given,
    check_names,
    without_defaults,
)
from rock._data.settings.column import Column, columns_of
from rock._data.settings.column_weights import ColumnWeights, check_weighted_columns, checked_weights
from rock._data.settings.pins import unpinned
from rock._data.settings.terms import (
    MONEY_COLUMNS,
    NETTING_COLUMNS,
    USES,
    WEIGHT,
    ItemGroups,
    Reference,
    UsualShares,
)

if TYPE_CHECKING:
    from rock._store.settings import StoredSettings


@dataclass(frozen=True)
class Settings:
    """Every choice about how a file is read. None leaves a choice to the reader.

    `Dataset.settings` has them all filled in, so that another file read by them gives the same
    items for the same answers. Wherever a column is asked for, give its name or its position from 1.

    Parameters
    ----------
    class_column : the column held back for scoring.
    header : whether a line names the columns.
    layout : ``table``, ``baskets``, ``long`` (order lines), ``matrix`` or ``series``.
    ignore : columns to leave out.
    separator : one character, or ``comma``, ``semicolon``, ``tab``, ``bar`` or ``space``.
    encoding : the text's encoding, such as ``cp850``, where it is misjudged.
    sheet : a workbook's sheet, by name or position.
    skip_rows, footer_rows : how many lines at the top and at the end are not data.
    header_rows : how many lines the header takes, up to 3.
    decimal : ``.`` or ``,``.
    missing : the texts that mean a missing cell, in place of ``?``, ``NA``, ``N/A`` and ``NaN``.
        An empty cell is always missing.
    missing_cells : ``skip`` gives no item, ``value`` gives an item of its own, and ``pairwise``
        compares two rows only on the attributes that both have.
    keep_case : keep ``Yes`` and ``yes`` apart in every column and basket.
    bins, binning : numbers are cut into this many bins, by ``quantile`` or by ``width``.
    order_column, item_column : the two columns of order lines.
    presence_only : in a matrix, whether only the ones are items.
    series_in : whether series stand in ``columns`` or in ``rows``.
    classes_column : where classes come from a second file, their column there.
    columns : choices for single columns, as in ``{"age": {"bins": 3}, "zip": "category"}``. See `Column`.
    spellings : the spelling that each item of a basket is merged into. The reader fills this in.
    complete : these are a plan, whose choices are pinned on any file. The reader fills this in.
    assumed : the choices that the reader made. Those about storage are checked again on another file.
    origin : a digest of the file for which it made them.
    weight : the column of sampling weights. Only their proportions matter.
    weight_is_count : the weights are counts, and each line stands for that many identical rows.
    drop_items : items of baskets, orders or multi-selects that form no cluster, such as carrier bags.
    column_weights : more or less say for columns or batteries, as in ``{"price": 2, "Brands": 0.5}``.
        At 2, a column has the say of two in forming the clusters.
    hold_back : columns that only describe the clusters.
    id_column : the column that names the rows.
    use : columns that form the clusters, although the reader would set them aside.
    stray_missing : read codes that stand apart from a column's answers, such as -9 or 999, as missing.
    seen_columns : the file's columns when the Data page made these choices. With them, a choice
        follows a column that another encoding or header renames, and waits while its column is gone.
    request : what the user stated, without anything that was proposed. The reader fills this in.
    customer_column : in order lines, the column that names the customer. With it, a row is a customer.
    amount_column, quantity_column, price_column, date_column : further parts of order lines.
        Without an amount, a line's money is its quantity times its unit price.
    currency_column, rates : each line's currency, and what each is worth, as in ``{"EUR": 1, "USD": 0.9}``.
    discount_column, refund_column : what is taken off a line's money.
    discount_unit, refund_unit : ``amount``, ``per order``, ``fraction``, or ``included`` if the money is net
        of it already. A discount may also be ``per unit``, ``percent`` or ``unknown``, which is not
        subtracted. A refund may also be a ``quantity``.
    line_discount_column : the lines' own discounts, as amounts, beside those of orders. The unit
        ``per order`` has them in it, and ``on top`` does not.
    status_columns : the columns that say which orders were cancelled, voided or refunded.
    cancelled_values : further texts in those columns that undo a line.
    credit_notes : whether a line marked as a return is subtracted, or is the sale itself and left out.
    netting : False takes the lines and their amounts as they are written, and proposes none of those columns.
    day_first : whether 01/03/2024 is the first of March.
    item_name_column : the items' names, where the item is a code.
    join_weight : the column of the joined file that holds the weights; empty for none.
    measure : what counts: where ``spend`` or ``trips`` stand out from everyone's, or plain ``presence``.
    item_level : the column of the file of items whose categories are clustered.
    summed, averaged : how held-back numbers on order lines become one for the row.
    item_groups, usual_shares : the items of each category, and everyone's share of it, with which new
        lines are read alike. The reader fills these in.
    orange_as_text : read Orange's types and flags as text, where `columns` holds them as values or names.
    missing_labels_as_answers : a code that a file declares missing is an answer, where `columns` holds it
        as ``label (missing)``. Only settings of earlier releases need these two.

    Examples
    --------
    >>> settings = Settings(class_column="party", columns={"age": {"bins": 3}})
    >>> Settings.from_json(settings.to_json()) == settings
    True
    """

    class_column: Reference | None = None
    header: bool | None = None
    layout: str | None = None
    ignore: tuple[Reference, ...] = ()
    separator: str | None = None
    encoding: str | None = None
    sheet: Reference | None = None
    skip_rows: int | None = None
    footer_rows: int | None = None
    header_rows: int | None = None
    decimal: str | None = None
    missing: tuple[str, ...] | None = None
    missing_cells: str = "skip"
    keep_case: bool = False
    bins: int = 4
    binning: str = "quantile"
    order_column: Reference | None = None
    item_column: Reference | None = None
    presence_only: bool | None = None
    series_in: str | None = None
    classes_column: Reference | None = None
    columns: tuple[Column, ...] = ()
    spellings: tuple[str, ...] | None = None
    complete: bool = False
    assumed: tuple[str, ...] = ()
    origin: str | None = None
    weight: Reference | None = None
    hold_back: tuple[Reference, ...] = ()
    id_column: Reference | None = None
    use: tuple[Reference, ...] = ()
    stray_missing: bool = True
    seen_columns: tuple[str, ...] | None = None
    request: "Settings | None" = field(default=None, compare=False, repr=False)
    customer_column: Reference | None = None
    amount_column: Reference | None = None
    quantity_column: Reference | None = None
    price_column: Reference | None = None
    date_column: Reference | None = None
    measure: str | None = None
    item_level: Reference | None = None
    summed: tuple[Reference, ...] = ()
    averaged: tuple[Reference, ...] = ()
    item_groups: ItemGroups | None = field(default=None, repr=False)
    usual_shares: UsualShares | None = field(default=None, repr=False)
    weight_is_count: bool = False
    currency_column: Reference | None = None
    rates: tuple[tuple[str, float], ...] | None = None
    discount_column: Reference | None = None
    discount_unit: str | None = None
    line_discount_column: Reference | None = None
    refund_column: Reference | None = None
    refund_unit: str | None = None
    status_columns: tuple[Reference, ...] = ()
    netting: bool = True
    day_first: bool | None = None
    item_name_column: Reference | None = None
    join_weight: Reference | None = None
    cancelled_values: tuple[str, ...] = ()
    credit_notes: bool | None = None
    orange_as_text: bool = False
    missing_labels_as_answers: bool = False
    column_weights: ColumnWeights = ()
    drop_items: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_given(self, _CHECKS)

    def changed(self, **choices: Any) -> "Settings":
        """A copy with other choices. Those for `columns` are added to those already made.

        In complete settings, what the reader had inferred from the old choices is inferred again.
        """
        check_names(Settings, choices)
        added = columns_of("columns", choices.pop("columns", None) or ())
        new = replace(self, **choices)
        differing = {name for name in choices if getattr(new, name) != getattr(self, name)} - {"request"}
        if self.complete:
            fresh = tuple(pair for pair in new.column_weights if pair not in self.column_weights)
            check_weighted_columns(fresh, self.columns, self.layout)
            new = unpinned(new, choices, differing)
            added = tuple(_by_position(column, new.columns) for column in added) if new.complete else added
        has_role = any(c.role == WEIGHT for c in new.columns if c.name == self.weight)
        if has_role and (added or differing & {*USES}):
            # The column's role still says so, and gives way if the new choices name that column.
            new = replace(new, weight=choices.get("weight"))
        return replace(
            new,
            columns=new.columns + added,
            assumed=tuple(name for name in new.assumed if name not in choices),
            request=None if added or differing else new.request,
        )

    @property
    def reads_sales(self) -> bool:
        """Whether order lines are read with their customers or their money."""
        parts = ("customer_column", *MONEY_COLUMNS, *NETTING_COLUMNS, "measure")
        return any(getattr(self, name) for name in parts)

    def stated(self, name: str) -> Any:
        """A choice if the user made it; None if it is open or was only assumed."""
        return None if name in self.assumed else getattr(self, name)

    def to_json(self) -> str:
        """The settings as text, which `from_json` reads in this and every later release."""
        import msgspec

        from rock._store.settings import FORMAT

        return msgspec.json.format(FORMAT.write(_stored(self)), indent=1).decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> "Settings":
        """Settings saved by `to_json`. Damaged or newer ones raise `RockError`."""
        import msgspec

        from rock._store.settings import FORMAT

        choices = msgspec.to_builtins(FORMAT.read(text))
        try:
            return cls(**choices)
        except RockError as error:
            raise FORMAT.damaged(str(error)) from error


def fingerprint(settings: Settings) -> bytes:
    """The same for settings that read a file alike, whether their choices were stated or proposed."""
    columns = [without_defaults(column) | {"reason": ""} for column in settings.columns]
    return json.dumps(
        vars(settings) | {"columns": columns, "assumed": (), "request": None}, sort_keys=True
    ).encode()


def _stored(settings: Settings) -> "StoredSettings":
    from rock._store.settings import StoredColumn, StoredSettings

    columns = [StoredColumn(**vars(column)) for column in settings.columns]
    request = settings.request and _stored(settings.request)
    choices: dict[str, Any] = vars(settings) | {"columns": columns, "request": request}
    return StoredSettings(**choices)


def _by_position(column: Column, known: tuple[Column, ...]) -> Column:
    """Complete settings match text by name alone, so a position typed as text becomes a number."""
    name = str(column.name)
    is_position = name.isdecimal() and len(name) < 10 and all(other.name != name for other in known)
    return replace(column, name=int(name)) if is_position else column


def _request(name: str, value: Any) -> Settings:
    if isinstance(value, Mapping) and value.get(name) is None:
        check_names(Settings, value)
        value = Settings(**value)
    if not isinstance(value, Settings) or value.request is not None:
        raise RockError(f"{name} is filled in by the reader. Leave it out.")
    return value


_CHECKS = SETTINGS_CHECKS | {"columns": columns_of, "request": _request, "column_weights": checked_weights}


def keeps_case(column: Column, settings: Settings) -> bool:
    return settings.keep_case if column.keep_case is None else column.keep_case
