"""Order lines to customers or orders, with their money. See docs/customers.md.

`ledger` gathers any number of lines. By a `plan`, `netting` and `statuses` take off what was not earned,
`coding` turns each row's totals into items, and `rows` makes a data set of those.
"""
