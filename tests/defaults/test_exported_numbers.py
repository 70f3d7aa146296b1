"""A number that the reader parsed is that number in the workbook and the SPSS file."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import rock

ROWS = 120
FORMS = {
    "bare": lambda number: f"{number / 1000:.5f}".lstrip("0"),
    "dollars": lambda number: f"${number * 9:,.2f}",
    "share": lambda number: f"{number / 10:.1f}%",
    "exponent": lambda number: f"{number:.4e}",
    "long": lambda number: f"{number:.9f}",
}


def survey():
    rng = np.random.default_rng(3)
    table = pd.DataFrame({f"q{j}": np.array(list("abc"))[np.arange(ROWS) % 3] for j in range(3)})
    return table.assign(**{name: list(map(form, rng.uniform(1, 999, ROWS))) for name, form in FORMS.items()})


def exported(data, folder):
    run = rock.cluster(data, "ward", n_clusters=2)
    run.export(folder / "rows.xlsx")
    run.export(folder / "rows.sav")
    names, *lines = openpyxl.load_workbook(folder / "rows.xlsx")["Rows"].values
    return pd.DataFrame(lines, columns=names, dtype=object), pyreadstat.read_sav(folder / "rows.sav")[0]


def summed(cells):
    return sum(cell for cell in cells if isinstance(cell, int | float))


@pytest.mark.parametrize("decimal", [".", ","])
def test_every_form_of_number(decimal, tmp_path):
    table = survey().assign(w=[f"{0.3 + row % 7 / 11:.7f}".lstrip("0") for row in range(ROWS)])
    table.loc[::9, "long"], table.loc[::20, "dollars"] = "NA", "refused"
    if decimal == ",":
        table = table.map(lambda text: text.translate(str.maketrans(".,", ",.")))
    data = rock.read(table.to_csv(index=False, sep=";").encode(), weight="w", hold_back=["share"])
    sheet, spss = exported(data, tmp_path)
    read = {**data.items.numbers, **data.held_back_numbers}
    assert set(read) == set(FORMS)
    for name, numbers in (read | {"w": 0.3 + np.arange(ROWS) % 7 / 11}).items():
        np.testing.assert_allclose(spss[name], numbers, rtol=1e-6)
        assert summed(sheet[name]) == pytest.approx(np.nansum(numbers))
    assert (sheet["long"][0], sheet["dollars"][0]) == ("NA", "refused")
    assert (
        "refused" in pyreadstat.read_sav(tmp_path / "rows.sav")[1].variable_value_labels["dollars"].values()
    )


def test_codes_and_ids_stay_text(tmp_path):
    texts = {
        "id": [str(10**17 + row) for row in range(ROWS)],
        "phone": [f"+4930{row:05}" for row in range(ROWS)],
        "branch": [f"{row % 4 + 7:03}" for row in range(ROWS)],
        "version": [("1.1", "1.10", "1.2")[row % 3] for row in range(ROWS)],
    }
    content = survey().assign(**texts).to_csv(index=False).encode()
    sheet, _ = exported(rock.read(content, ignore=["id", "phone"], columns={"version": "category"}), tmp_path)
    spss = pyreadstat.read_sav(tmp_path / "rows.sav", apply_value_formats=True)[0]
    assert sheet[list(texts)].to_dict("list") == spss[list(texts)].to_dict("list") == texts


def test_a_missing_code_is_kept_and_enters_no_mean(tmp_path):
    ages = [999 if row % 10 == 0 else 20 + row % 50 for row in range(ROWS)]
    content = survey().assign(age=ages).to_csv(index=False).encode()
    sheet, spss = exported(rock.read(content, columns={"age": {"missing": ["999"]}}), tmp_path)
    assert summed(sheet["age"]) == spss["age"].sum() == sum(age for age in ages if age != 999)
    assert sheet["age"][0] == "999"
    assert pyreadstat.read_sav(tmp_path / "rows.sav", user_missing=True)[0]["age"].tolist() == ages


@pytest.mark.parametrize("ending", ["csv", "sav"])
def test_a_blank_weight_is_the_one_that_was_used(ending, tmp_path):
    weights = pd.Series(0.5 + np.arange(ROWS) % 4 / 3).mask(np.arange(ROWS) % 30 == 0)
    table, path = survey().assign(w=weights), tmp_path / f"in.{ending}"
    table.to_csv(path, index=False) if ending == "csv" else pyreadstat.write_sav(table, path)
    data = rock.read(path, weight="w")
    for rows in exported(data, tmp_path):
        np.testing.assert_allclose(rows["w"].to_numpy(float), weights.fillna(weights.mean()))
    rock.cluster(data, "ward", n_clusters=2).export(tmp_path / "rows.csv")
    assert pd.read_csv(tmp_path / "rows.csv")["w"].isna().sum() == 4


def test_a_customer_without_a_joined_weight_has_the_one_that_was_used(tmp_path):
    lines = "".join(f"c{row // 4},o{row // 2},{'abcde'[row % 5]}\n" for row in range(ROWS))
    details = "customer,weight\n" + "".join(f"c{n},{0.5 + n % 3}\n" for n in range(1, ROWS // 4))
    data = rock.read(
        f"customer,order,item\n{lines}".encode(), customer_column="customer", join=details.encode()
    )
    for rows in exported(data, tmp_path):
        assert rows["weight"].tolist() == pytest.approx(data.weights)


def test_renamed_and_respelled_answers_keep_their_points_in_spss(tmp_path):
    content = survey().assign(mood=["low", "mid", "high", "HIGH", "mid", "high"] * 20).to_csv(index=False)
    mood = {"order": ["low", "mid", "high"], "rename": {"high": "top"}}
    _, spss = exported(rock.read(content.encode(), columns={"mood": mood}), tmp_path)
    assert spss["mood"].tolist() == [1, 2, 3, 3, 2, 3] * 20


def test_the_amounts_of_order_lines(tmp_path):
    lines = [f'{row // 3},{"abcde"[row % 5]},"EUR {row + 1000:,}.50"' for row in range(ROWS)]
    content = "\n".join(["order,item,amount", *lines]).encode()
    sheet, spss = exported(rock.read(content, layout="long", amount_column="amount"), tmp_path)
    assert summed(sheet["amount"]) == spss["amount"].sum() == sum(row + 1000.5 for row in range(ROWS))


def test_a_scale_with_worded_ends_keeps_its_numbers_in_spss(tmp_path):
    points = np.arange(ROWS) % 11
    worded = [{0: "0 - Not at all likely", 10: "10 - Extremely likely"}.get(n, str(n)) for n in points]
    _, spss = exported(rock.read(survey().assign(likely=worded).to_csv(index=False).encode()), tmp_path)
    assert spss["likely"].tolist() == points.tolist()
