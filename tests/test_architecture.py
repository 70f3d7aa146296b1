"""Imports run one way, and each large dependency stays where it belongs."""

import ast
from pathlib import Path

import pytest

import rock

ROOT = Path(__file__).resolve().parents[1]

# A folder may import those before it.
LAYERS = (
    *("_base", "_store", "_kernels", "_data", "_io", "_cluster", "_projected", "datasets"),
    *("_solution", "_analysis", "_teaching", "_plots", "_export", "_model", "_tracking", "_study"),
    *("_estimators", "projected", "_api", "_ui", "_cli"),
)
HOMES = {
    "streamlit": ("rock/_ui/", "pages/", "rock/_cli/dashboard.py"),
    "plotly": ("rock/_plots/",),
    "pptx": ("rock/_export/deck/",),
    "dask": ("rock/_model/",),
    "distributed": ("rock/_model/",),
    "numba": ("rock/_kernels/", "rock/_base/parallel.py", "rock/_cluster/precompile.py"),
}


def imports(path):
    """Late imports and those for types count too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def edges():
    paths = [*ROOT.glob("rock/**/*.py"), *ROOT.glob("pages/*.py"), ROOT / "app.py"]
    return [(path.relative_to(ROOT).as_posix(), name.split(".")) for path in paths for name in imports(path)]


def test_every_folder_has_a_layer():
    assert {path.parent.name for path in ROOT.glob("rock/*/__init__.py")} == set(LAYERS)


def test_imports_run_one_way(edges):
    def level(folder):
        return LAYERS.index(folder) if folder in LAYERS else -1

    inner = [(path, name) for path, name in edges if name[0] == "rock" and path.count("/") > 1]
    assert len(inner) > 100
    assert [
        (path, name) for path, name in inner if name[1:] and level(name[1]) > level(path.split("/")[1])
    ] == []


def test_applying_a_plan_never_reaches_inference(edges):
    def module(path):
        return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    modules = {module(path) for path, _ in edges if path.startswith("rock/_io/")} - {"rock._io"}
    imported = {name: set() for name in modules}
    for path, name in edges:
        imported.get(module(path), set()).update({".".join(name), ".".join(name[:-1])} & modules)
    reached = {name for name in modules if name.startswith("rock._io.apply")}
    assert len(reached) > 5
    while further := set().union(*(imported[name] for name in reached)) - reached:
        reached |= further
    assert [name for name in reached if name.startswith(("rock._io.infer", "rock._io.reader"))] == []


def test_no_layer_reaches_up_through_the_public_names(edges):
    inner = [(path, name) for path, name in edges if name[0] == "rock" and path.startswith("rock/_")]
    public = [(path, name) for path, name in inner if not name[1:] or name[1] in rock.__all__]
    assert [edge for edge in public if not edge[0].startswith(("rock/_cli/", "rock/__"))] == []


def test_large_dependencies_stay_at_home(edges):
    assert [(path, name) for path, name in edges if not path.startswith(HOMES.get(name[0], ""))] == []


def test_pages_only_arrange(edges):
    allowed = (["streamlit"], ["rock", "_ui"])
    pages = [(path, name) for path, name in edges if path.startswith("pages/")]
    assert [edge for edge in pages if not any(edge[1][: len(start)] == start for start in allowed)] == []
    computing = {"scipy", "sklearn", "numba"}
    assert [
        (path, name) for path, name in edges if path.startswith("rock/_ui/") and name[0] in computing
    ] == []


def test_the_public_names_are_the_documented_ones():
    reference = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    for name in rock.__all__:
        assert getattr(rock, name).__doc__
        assert f"rock.{name}" in reference
