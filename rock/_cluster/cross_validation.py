from rock._cluster.assignment import cross_validated, matched  # noqa: F401
