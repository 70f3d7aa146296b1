"""Each kernel against the processor's popcount limit; the second core; and the time without AVX-512."""

import hashlib
import json
import tempfile
import warnings
from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import intrinsic

import rock
from benchmarks.engine import mushroom
from benchmarks.harness import Figure, best_time, duration, run_python
from rock._cluster.linking import count_links, neighbour_bits
from rock._cluster.merging import Merger
from rock._cluster.overlap import Overlap, padded
from rock._cluster.similarity.sets import Jaccard
from rock._data.encoding import as_items
from rock._data.sampling import rank_order
from rock._kernels.merging import PAPER
from rock._kernels.overlap import LANES, WORD

_CHAINS = 16
_ROUNDS = 20_000_000


@intrinsic
def _only_popcounts(_typing: Any, rounds: Any) -> Any:
    """Independent chains of vector popcounts in registers, with no load and no other work."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(64), LANES)
        unary = ir.FunctionType(lanes, [lanes])
        # As assembly, or the optimiser would see that the values settle.
        step = ir.InlineAsm(unary, "vpopcntq $1, $0", "=v,v", side_effect=True)
        starts = [
            builder.insert_element(lanes(list(range(i, i + LANES))), arguments[0], ir.IntType(32)(0))
            for i in range(_CHAINS)
        ]
        chains = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range(builder, arguments[0]):
            for chain in chains:
                builder.store(builder.call(step, [builder.load(chain)]), chain)
        return builder.extract_element(builder.load(chains[0]), ir.IntType(32)(0))

    return numba.int64(numba.int64), generate


def popcount_limit() -> float | None:
    """Words per second on one core, where the processor has a vector popcount to measure."""
    if not binding.get_host_cpu_features().get("avx512vpopcntdq"):
        return None
    binding.initialize_native_asmparser()
    spin = numba.njit(lambda rounds: _only_popcounts(rounds))
    return _ROUNDS * _CHAINS * LANES / best_time(lambda: spin(_ROUNDS))


def report_times() -> None:
    """Runs in a process of its own, whose environment sets the threads and the instructions."""
    warnings.simplefilter("ignore", rock.RockWarning)
    table = mushroom()
    items = as_items(table)
    items, n = items.take(rank_order(items)), len(items)
    bits = neighbour_bits(Jaccard(), items, 0.5)
    links = count_links(bits)
    item_words = n * n * padded(len(items.vocabulary)) // WORD
    overlap = Overlap(items.matrix, items.matrix)
    kernels = {
        "Links": (best_time(lambda: count_links(bits)), n * n / 2 * bits.shape[1]),
        "Neighbours": (best_time(lambda: neighbour_bits(Jaccard(), items, 0.5), 10), item_words),
        "Shared items, for the baseline": (best_time(lambda: overlap.all_counts(""), 10), item_words),
    }
    models = {
        "theta 0.8": rock.Rock(20, 0.8),
        "theta 0.5": rock.Rock(20, 0.5),
        "baseline": rock.Centroid(20),
        "automatic": rock.AutoRock(20),
    }
    fits = {name: best_time(lambda model=model: model.fit(table), 9) for name, model in models.items()}  # type: ignore[misc]
    larger, models["larger"] = (
        rock.read(rock.datasets.make_table(10_000, 6, n_attributes=60)[0]),
        rock.AutoRock(),
    )
    fits["automatic with k open, on 10,000 generated rows of 60 categories"] = best_time(
        lambda: models["larger"].fit(larger), 5
    )
    labels = hashlib.sha256(b"".join(model.labels_.tobytes() for model in models.values())).hexdigest()
    merges = (n - 1) / best_time(lambda: Merger(links, n, PAPER, 1 / 3).merge())
    print(json.dumps({"kernels": kernels, "fits": fits, "labels": labels, "merges": merges}))


def measure() -> list[Figure]:
    def times(**environment: str) -> Any:
        return json.loads(
            run_python("import benchmarks.kernels as k; k.report_times()", **environment).output
        )

    one, two, limit = times(NUMBA_NUM_THREADS="1"), times(NUMBA_NUM_THREADS="2"), popcount_limit()
    figures = (
        [Figure("The popcount limit of one core", f"{limit / 1e9:.0f} billion words a second")]
        if limit
        else []
    )
    for name, (seconds, words) in one["kernels"].items():
        share = f", **{words / seconds / limit:.0%}** of the limit" if limit else ""
        figures.append(
            Figure(f"{name}, on one core", f"{words / seconds / 1e9:.1f} billion words a second{share}")
        )
    figures.append(
        Figure("Merging, which counts no bits, on one core", f"{one['merges']:,.0f} merges a second")
    )
    gains = ", ".join(f"{name} {one['fits'][name] / seconds:.2f} ×" for name, seconds in two["fits"].items())
    figures.append(Figure("The gain from the second core", gains))
    runs = [one, two]
    if limit:
        with tempfile.TemporaryDirectory() as cache:
            older = times(
                NUMBA_NUM_THREADS="2",
                NUMBA_CPU_NAME="x86-64-v3",
                NUMBA_CPU_FEATURES="",
                NUMBA_CACHE_DIR=cache,
            )
        runs.append(older)
        slower = (
            f"{name} {duration(seconds)} ({seconds / two['fits'][name]:.1f} ×)"
            for name, seconds in older["fits"].items()
        )
        figures.append(Figure("The time without AVX-512 (compiled for AVX2)", ", ".join(slower)))
    same = len({run["labels"] for run in runs}) == 1
    return [
        *figures,
        Figure("Labels in all of these runs", "identical" if same else "different"),
    ]
