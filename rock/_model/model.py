"""A saved model, and the labelling of rows by it."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from rock._base.errors import RockError, RockWarning
from rock._cluster.rules import Rule
from rock._data.dataset import Dataset
from rock._data.items import Vocabulary
from rock._data.partitions import is_partitioned, label_partitions
from rock._data.settings import Settings
from rock._io.reader import lookup_files
from rock._io.streaming.stream import Reading
from rock._model.agreement import with_all_columns, with_columns_at_hand
from rock._model.concealing import Aliases
from rock._model.frames import as_model_reads
from rock._model.labelling import Findings, label_chunks, label_rows, likelihood_rule, probabilities_of
from rock._model.simulation import Simulation, columns_of_items


@dataclass(eq=False, repr=False)
class Model:
    """Labels new rows as a saved result would. Get one from `rock.load_model`.

    Attributes
    ----------
    names : tuple of str
        The name of each cluster.
    method : str
        The method that found the clusters.
    parameters : dict
        Its parameters.
    settings : Settings
        How the original file was read, and so how new rows are.
    agreement : float or None
        How often its kind of rule gave rows that it had not seen their clusters, with all columns at
        hand. None if not measured.
    """

    method: str
    parameters: dict[str, Any]
    names: tuple[str, ...]
    settings: Settings
    vocabulary: Vocabulary
    rule: Rule
    agreement: float | None = None
    aliases: Aliases = field(default_factory=dict)
    simulation: Simulation | None = None

    @property
    def has_low_agreement(self) -> bool:
        """Whether `agreement` is low."""
        return with_all_columns(self).is_low

    @property
    def agreement_note(self) -> str | None:
        """`agreement` in a sentence, with what to try if it is low."""
        return with_all_columns(self).note

    @cached_property
    def item_columns(self) -> np.ndarray:
        """The column that gives each item."""
        return columns_of_items(self.vocabulary, self.settings)

    @cached_property
    def single_valued(self) -> list[str]:
        """The attributes in which a row without an item has given no answer."""
        return [
            name
            for name, one in zip(self.vocabulary.attributes, self.vocabulary.exclusive, strict=True)
            if one
        ]

    def __repr__(self) -> str:
        return f"<Model: {self.method}, {len(self.names):,} clusters>"

    def predict(self, data: Any, *, items: Any = None, rates: Mapping[str, float] | None = None) -> Any:
        """The cluster of each row, or -1 for an outlier.

        Rows are read as the original file was, with its bins, spellings and missing markers, and
        columns are matched by name. A `RockWarning` counts unseen values, and gives the agreement
        that is left where columns are lacking.

        Parameters
        ----------
        data : path, Dataset, DataFrame, list of baskets or Dask DataFrame
            A large file is streamed, so that only the labels are held in memory.
        items : path, bytes or DataFrame, optional
            A newer table of the items, which gives new products their categories.
        rates : mapping, optional
            For order lines in several currencies, as `rock.read` takes them.

        Returns
        -------
        ndarray of shape (n,), or for a Dask DataFrame a lazy Series named ``cluster``.
        """
        if is_partitioned(data):
            if self.settings.layout in ("long", "series"):
                raise RockError(
                    "An order or a series can lie in several partitions, so this model cannot label a Dask "
                    "DataFrame. Give it a pandas DataFrame or a file."
                )
            return label_partitions(partial(self.predict, items=items), data)
        return self._for_each_row(data, items, rates, lambda _model, _rows, labels: labels)

    def predict_proba(
        self, data: Any, *, items: Any = None, rates: Mapping[str, float] | None = None
    ) -> np.ndarray:
        """Each row's probability of each cluster, of shape (n, clusters). An outlier's are all 0.

        It takes what `predict` takes, but for a Dask DataFrame. Only refined clusters have probabilities.
        """
        likelihood_rule(self)
        if is_partitioned(data):
            raise RockError("Probabilities are not given for a Dask DataFrame. Give a pandas one, or a file.")
        return self._for_each_row(data, items, rates, lambda model, rows, _: probabilities_of(model, rows))

    def _for_each_row(
        self,
        data: Any,
        items: Any,
        rates: Mapping[str, float] | None,
        result: Callable[["Model", Dataset, np.ndarray], np.ndarray],
    ) -> np.ndarray:
        # Labels need no weight, so a faulty one must not stop them.
        model = replace(
            self, settings=self.settings.changed(weight=None, **({"rates": rates} if rates else {}))
        )
        if isinstance(data, str | os.PathLike):
            lookup: Any = next((file.content for file in lookup_files(items, None)), None)
            findings, reading = Findings.none(model), Reading(model.settings, items=lookup)
            chunks = label_chunks(
                model, Path(data), reading, findings, lambda rows, labels, _: result(model, rows, labels)
            )
            found = np.concatenate(list(chunks))
        else:
            labels, findings = label_rows(model, rows := as_model_reads(model, data, items))
            found = result(model, rows, labels)
        agreement = with_columns_at_hand(model, findings)
        for sentence in [*findings.warnings(model), *([agreement.note] if agreement.is_reduced else [])]:
            warnings.warn(str(sentence), RockWarning, stacklevel=3)
        return found
