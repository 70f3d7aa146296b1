from rock._cluster.sample import check_rows  # noqa: F401
