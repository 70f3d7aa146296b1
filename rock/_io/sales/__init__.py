"""Order lines with customers, money and dates. See docs/customers.md.

`proposal` names the columns, `ledger` adds up any number of lines, `coding` turns each customer's
totals into items, and `rows` makes a data set of those. `lookups` joins the two other files.
`netting` takes off what was not earned, with `statuses`, `deductions` and `currencies`.
"""
