"""The manual's examples run, its links lead somewhere, and its reference is that of today's code."""

import doctest
import json
import re
import shlex
import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import rock
from docs import make_reference
from rock._cli import _parser, main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *ROOT.glob("datasets/*.md"),
    *sorted(ROOT.glob("docs/*.md")),
]


def examples(page):
    """In the page's order, as a later one may need the files of an earlier one."""
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def run_python(code, names, capsys):
    capsys.readouterr()
    exec(code, names)
    printed = capsys.readouterr().out
    assert [said for said in re.findall(r"# prints (.*)", code) if said not in printed] == []


def run_commands(block):
    """Those that need a server are only parsed, and benchmarks only looked up."""
    for line in block.replace("\\\n", " ").splitlines():
        assert all(map(find_spec, re.findall(r"python -m (\S+)", line))), line
        program, *arguments = shlex.split(line, comments=True)
        if program == "rock":
            assert _parser().parse_args(arguments).run
            if not arguments[0].startswith("-") and "--scheduler" not in arguments:
                assert main(arguments) == 0, line


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the bundled files, and the two waves that the tutorial begins by writing."""
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)
    exec(examples(ROOT / "docs" / "tutorial.md")[0][1], {})


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=() if page.parent == ROOT else pytest.mark.slow)
        for page in filter(examples, PAGES)
    ],
)
def test_examples_run_and_print_what_they_say(page, folder, capsys):
    names = {}
    for language, block in examples(page):
        if language == "python":
            run_python(block, names, capsys)
        else:
            run_commands(block)


def test_docstring_examples_hold():
    modules = {getattr(rock, name).__module__ for name in rock.__all__}
    modules |= {
        getattr(getattr(rock.projected, name), "__module__", "rock") for name in rock.projected.__all__
    }
    results = [doctest.testmod(import_module(module)) for module in sorted(modules)]
    assert sum(result.attempted for result in results) > 10
    assert sum(result.failed for result in results) == 0


def test_the_reference_is_current():
    for name, text in make_reference.pages().items():
        committed = (ROOT / "docs" / name).read_text(encoding="utf-8")
        assert committed.splitlines() == text.splitlines(), "Run python -m docs.make_reference."


@pytest.mark.slow
def test_each_commands_help_names_the_keys_of_its_json(folder, capsys):
    for line in (
        "inspect 2025.csv",
        "cluster 2025.csv --class area -k 3 --save model.json --study study.rock",
        "cluster 2025.csv -k 3 --merge-clusters 0,1",
        "cluster 2025.csv --method proclus -k 3",
        "sweep 2025.csv --theta auto -k 2",
        "label model.json 2026.csv -o rows.csv",
        "track study.rock 2026.csv",
    ):
        command, *_ = arguments = line.split()
        assert main([*arguments, "--json"]) == 0
        printed = json.loads(capsys.readouterr().out)
        keys = {*printed, *printed.get("waves", [{}])[0], *printed.get("columns", [{}])[0]}
        with pytest.raises(SystemExit):
            main([command, "--help"])
        assert keys <= set(re.findall(r"\w+", capsys.readouterr().out.rpartition("--json")[2])), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)(.*?)\)", page.read_text("utf-8"))
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_code_names_only_pages_that_exist():
    sources = [*ROOT.glob("rock/**/*.py"), *ROOT.glob("benchmarks/*.py")]
    named = {name for path in sources for name in re.findall(r"[\w-]+\.md\b", path.read_text("utf-8"))}
    assert named
    assert named <= {page.name for page in PAGES}
