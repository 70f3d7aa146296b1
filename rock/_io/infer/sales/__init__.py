"""Every choice about order lines with customers or money.

`parts` names the columns by the first lines and their `headings`, and `plan` settles the rest once a
ledger has all the lines.
"""
