import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rock
from rock._analysis.typing_tool import typing_tool
from tests.explain.runs import with_labels
from tests.output.office import converted

AWKWARD = {
    "=SUM(A1)": ["=1+1", "*", "a?c", "abc"],
    'say "when"': [">5", "~x", "007", "7"],
    "<r>x</r>": ["Yes", "<r>b</r>", "-", "it's"],
    "case": ["Aa", "aa", "AA", "b"],
}


def planted(rows=300, noise=0):
    rng = np.random.default_rng(0)
    groups = np.arange(rows) % 3
    table = pd.DataFrame(
        {
            name: np.array(values)[np.where(rng.random(rows) < 0.75, groups, rng.integers(4, size=rows))]
            for name, values in AWKWARD.items()
        }
    )
    table["age"] = (20 + 12 * groups + rng.integers(20, size=rows)).astype(str)
    table = table.assign(**{f"noise {j}": rng.choice(list("pqr"), rows) for j in range(noise)})
    table.loc[::17, "age"] = "refused"
    table.loc[::13, "<r>x</r>"] = "?"
    table.loc[1::40, "<r>x</r>"] = "YES "
    return table


def run_of(table, k=3, **choices):
    columns = {"case": {"keep_case": True}} if "case" in table else {}
    data = rock.read(
        table.to_csv(index=False).encode(), header=True, layout="table", columns=columns, **choices
    )
    return rock.cluster(data, n_clusters=k)


@pytest.mark.slow
def test_libreoffice_gives_the_answer_of_the_library_on_every_row(tmp_path):
    run, path = run_of(table := planted()), tmp_path / "tool.xlsx"
    tool = run.typing_tool(path, questions=5)
    odd = table.head(6).copy().astype(object)
    odd.iloc[0, 1:], odd.iloc[1, 0], odd.iloc[2, 0], odd.iloc[3, 3] = None, "a*", "ABC ", "aA"
    odd.iloc[4, 4], odd.iloc[5, 4] = 150.5, "old"
    answers = pd.concat([table, odd])[tool.questions]
    book = openpyxl.load_workbook(path)
    for line, row in enumerate(answers.itertuples(index=False), 5):
        for column, (name, answer) in enumerate(zip(tool.questions, row, strict=True), 2):
            cells = [book["Many people"].cell(line, column)]
            if line == 6:
                cells.append(book["One person"].cell(column + 6, 2))
            for cell in cells if pd.notna(answer) else ():
                cell.value = int(answer) if name == "age" and line % 2 and str(answer).isdigit() else answer
                cell.data_type = "s" if isinstance(cell.value, str) else "n"
    book.save(path)
    book = openpyxl.load_workbook(converted(path, "xlsx"), data_only=True)
    shown = list(book["Many people"].iter_rows(5, 5 + len(answers), 7, 9, values_only=True))
    expected = tool.predict(answers)
    assert (expected[-6:] < 0).tolist() == [True, True, False, True, False, True]
    assert (expected[:-6] == run.labels).mean() > 0.9
    assert [line[:2] for line in shown[:-1]] == [
        (label, run.names[label]) if label >= 0 else ("cannot tell", "cannot tell") for label in expected
    ]
    assert shown[-7][2] == "Too few answers"
    assert "is not in its list" in shown[-6][2]
    assert not any(shown[-1])
    assert book["One person"]["A4"].value == run.names[expected[1]]


@pytest.mark.slow
def test_only_our_own_formulas_are_formulas(tmp_path):
    run_of(planted()).typing_tool(tmp_path / "tool.xlsx", questions=5)
    book = openpyxl.load_workbook(tmp_path / "tool.xlsx")
    cells = [cell for sheet in book for line in sheet.iter_rows(max_row=40) for cell in line]
    formulas = "".join(cell.value for cell in cells if cell.data_type == "f")
    assert [text for text in ("=1+1", "SUM(A1)", "when", "a?c") if text in formulas] == []
    assert {"=1+1", "=SUM(A1)", "<r>b</r>"} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert len(book["One person"].data_validations.dataValidation) == 5
    assert not [name for name in zipfile.ZipFile(tmp_path / "tool.xlsx").namelist() if "vba" in name]


def test_it_asks_the_questions_that_separate():
    tool = typing_tool(run_of(planted(600, noise=30)).solution)
    assert set(tool.questions) <= {*AWKWARD, "age"}
    assert tool.agreement > 0.9 > tool.curve[1]
    assert tool.agreement == pytest.approx(np.average(tool.hit_rates, weights=tool.tested_rows))


def test_questions_are_chosen_inside_the_folds():
    """Among many useless questions, the best few fit any labels by chance. An honest test shows chance."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.choice(list("ab"), (120, 400))).add_prefix("q")
    run = with_labels(rock.read(table), rng.permutation(np.arange(120) % 2))
    tool = typing_tool(run.solution, 15)
    assert (tool.predict(table) == run.labels).mean() > 0.85
    assert tool.agreement < 0.65


def test_weights_count_in_the_hit_rates():
    table = planted().assign(w=1.0)
    plain = typing_tool(run_of(table, ignore=["w"]).solution, 1)
    table.loc[table["=SUM(A1)"] == "abc", "w"] = 0.01
    weighted = typing_tool(run_of(table, weight="w").solution, 1)
    assert weighted.agreement != plain.agreement
    assert weighted.tested_rows.sum() == len(table)


def test_for_baskets_it_asks_about_items():
    baskets, _ = rock.datasets.make_baskets(400, n_clusters=3, outliers=0)
    text = "".join(",".join(f"item {item}" for item in basket) + "\n" for basket in baskets)
    run = rock.cluster(rock.read(text.encode(), layout="baskets", header=False), n_clusters=3)
    tool = typing_tool(run.solution)
    answers = pd.DataFrame(
        {
            name: [("No", "yes")[int(name.split()[1]) in basket] for basket in baskets]
            for name in tool.questions
        }
    )
    assert (tool.predict(answers) == run.labels).mean() > 0.9


@pytest.mark.parametrize(
    ("rows", "k", "questions", "said"),
    [
        (300, 1, None, "another k"),
        (24, 2, None, "at least 30"),
        (300, 3, 9, "only 5"),
        (300, 3, 0, "from 1 to"),
    ],
)
def test_it_says_why_it_cannot(rows, k, questions, said, tmp_path):
    with pytest.raises(rock.RockError, match=said):
        run_of(planted(rows), k).typing_tool(tmp_path / "tool.xlsx", questions)
    assert not list(tmp_path.iterdir())


def test_the_rows_to_learn_from_are_a_fair_draw_of_data_simulated_from_seed_0(monkeypatch):
    monkeypatch.setattr("rock._analysis.typing_tool._MOST_ROWS", 100)
    groups = (np.random.default_rng(0).random(300) > 0.5).astype(int)
    table = pd.DataFrame(dict.fromkeys("pqr", np.array(["a", "b"])[groups]))
    assert typing_tool(rock.cluster(table, "ward", n_clusters=2).solution).tested_rows.min() > 30
