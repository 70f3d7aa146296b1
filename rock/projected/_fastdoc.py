"""FastDOC: only each pivot's widest trial is counted."""

from collections.abc import Iterator

import numpy as np

from rock._base.checks import check_integer
from rock._kernels.projected_trials import draw_trials
from rock.projected._boxes import Batch, BoxSearch


class FastDoc(BoxSearch):
    """`Doc` with one pass over the rows for each pivot.

    It keeps the trial with the most attributes whatever its size, so its clusters come out small
    and a class may take several. After Procopiuc, Jones, Agarwal and Murali (2002).

    Parameters
    ----------
    n_clusters, w, alpha, beta, max_iter, sample_size, random_state, scale, missing
        As in `Doc`.
    d0 : int or None
        A pivot's trials stop once one has this many attributes. None is all of them.
    min_size : int or None
        The fewest of the searched rows that a cluster holds. None is a quarter of `alpha`'s share,
        and at least 5.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, pivots_, boxes_, score_, trials_needed_
        As in `Doc`.
    sample_indices_, warnings_
        As in `Harp`.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        w: float = 0.15,
        alpha: float = 0.1,
        beta: float = 0.25,
        max_iter: int = 20_000,
        d0: int | None = None,
        min_size: int | None = None,
        sample_size: int | None = 10_000,
        random_state: int | None = 0,
        scale: str | None = "minmax",
        missing: str = "ignore",
    ) -> None:
        self.n_clusters = n_clusters
        self.w = w
        self.alpha = alpha
        self.beta = beta
        self.max_iter = max_iter
        self.d0 = d0
        self.min_size = min_size
        self.sample_size = sample_size
        self.random_state = random_state
        self.scale = scale
        self.missing = missing

    def _least_size(self, n_rows: int) -> float:
        if self.min_size is None:
            return max(5, self.alpha * n_rows / 4)
        return check_integer("min_size", self.min_size, 1)

    def _candidates(self, masks: np.ndarray, batches: Iterator[Batch]) -> Iterator[np.ndarray]:
        enough = self.n_features_in_ if self.d0 is None else check_integer("d0", self.d0, 1)
        widest, width = masks[:0], 0
        for batch in batches:
            for record in draw_trials(masks, *batch, width):
                widest, width = record[None], int(np.bitwise_count(record).sum())
                if width >= enough:
                    yield widest
                    return
        yield widest
