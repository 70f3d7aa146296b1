from rock._solution.wording import why_collapsed  # noqa: F401
