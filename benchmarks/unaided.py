"""Whether Automatic finds a planted k, and clusters on opinion rather than style. Writes docs/quality.md.

python -m benchmarks.unaided BFI.sav
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import rock
from benchmarks import peers, planted
from benchmarks.harness import markdown_table, write_section

_REVERSED = ["A1", "C4", "C5", "E1", "E2", "O2", "O5"]
_ROWS = 1500
_FIRST_SEED = 100  # Lower seeds were in view while the method was designed.

MAKERS: dict[str, Callable[[int, int], tuple[Any, ...]]] = {
    "Tables, 5% outliers": lambda k, seed: rock.datasets.make_table(_ROWS, k, random_state=seed),
    "Baskets, 5% outliers": lambda k, seed: rock.datasets.make_baskets(_ROWS, k, random_state=seed),
    "Baskets, 40% one-off items": lambda k, seed: planted.one_off_baskets(_ROWS, k, seed),
    "Baskets, Zipf frequencies": lambda k, seed: planted.zipf_baskets(_ROWS, k, seed),
    "Scales, half answer three times as extremely": lambda k, seed: planted.survey(
        _ROWS, k, extremity=3, seed=seed
    ),
}


def planted_lines() -> Iterator[list[str]]:
    for name, make in MAKERS.items():
        found, scores = {}, []
        for k in range(2, 12):
            data, classes, *_ = make(k, _FIRST_SEED + k)
            model = rock.AutoRock().fit(data)
            found[k] = model.n_clusters_
            scores.append(adjusted_rand_score(classes, model.labels_))
        right = sum(k == chosen for k, chosen in found.items())
        yield [name, f"{right} of 10", ", ".join(map(str, found.values())), f"{np.mean(scores):.2f}"]


def style_lines(path: Path) -> Iterator[list[str]]:
    """The 25 items alone, without weights."""
    data = rock.read(path, ignore=["gender", "education", "age", "weight"])
    typed = peers.Typed.of(data)
    answers = typed.scales
    ends = answers.isin([1, 6]).sum(axis=1) / answers.count(axis=1)
    keyed = answers.assign(**{name: 7 - answers[name] for name in _REVERSED})
    traits = keyed.T.groupby(lambda name: name[0]).mean().T

    def explained(values: pd.Series, labels: np.ndarray) -> float:
        return values.groupby(labels).transform("mean").var() / values.var()

    for name, labels in {
        "ROCK": rock.AutoRock(5).fit_predict(data),
        "ROCK, `response_style=True`": rock.AutoRock(5, response_style=True).fit_predict(data),
        "ROCK, not told the order": rock.AutoRock(5).fit_predict(answers),
        "k-means": peers.k_means(typed, 5),
    }.items():
        of_traits = np.mean([explained(trait, labels) for _, trait in traits.items()])
        yield [name, f"{of_traits:.3f}", f"{explained(ends, labels):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("bfi", type=Path)
    path = parser.parse_args().bfi
    warnings.simplefilter("ignore", rock.RockWarning)
    write_section("quality.md", "style", markdown_table(["k 5", "Traits", "End answers"], style_lines(path)))
    header = ["Generated", "True k chosen", "k chosen, for 2 to 11", "Mean index"]
    write_section("quality.md", "planted", markdown_table(header, planted_lines()))


if __name__ == "__main__":
    main()
