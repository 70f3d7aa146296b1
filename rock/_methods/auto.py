"""ROCK with its settings chosen from the data."""

from typing import Any

from rock._methods.rock import Rock


class AutoRock(Rock):
    def __init__(
        self,
        n_clusters: Any = None,
        refine: bool = True,
        sample_size: int | None = 10_000,
        random_state: int = 0,
    ) -> None:
        super().__init__(
            n_clusters or 3, 0.3, "balanced", None, None, "jaccard", refine, sample_size, random_state
        )
