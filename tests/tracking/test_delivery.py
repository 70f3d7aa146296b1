"""The command, the study's file, and what is handed to others."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import rock
from rock._cli import main
from tests.tracking.surveys import QUESTIONS, survey


@pytest.fixture
def folder(run, second, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run.save("study.rock", pins={"Two": run.merge([0, 1])})
    second.drop(columns="q1").rename(columns={"q2": "cheese"}).to_csv("2026.csv", index=False)
    return tmp_path


def test_the_command_prints_what_its_rows_bear_out(folder, capsys):
    before = (folder / "study.rock").read_bytes()
    assert (
        main(["track", "study.rock", "2026.csv", "--json", "-o", "rows.csv", "--match", "q2", "cheese"]) == 0
    )
    (wave,), rows = json.loads(capsys.readouterr().out)["waves"], pd.read_csv("rows.csv")
    assert {"name", "rows", "shares", "reference_shares", "p_values", "agreement", "unmatched"} <= wave.keys()
    assert (wave["name"], wave["rows"], wave["unmatched"]) == ("2026", len(rows), ["q1"])
    assert wave["shares"] == pytest.approx(
        list(rows.groupby("cluster")["weight"].sum() / rows["weight"].sum())
    )
    assert "cheese" in rows and set(rows["wave"]) == {2026}
    assert (folder / "study.rock").read_bytes() == before


@pytest.mark.slow
def test_waves_are_stored_with_their_corrections_and_a_refusal_changes_nothing(folder, run, second, capsys):
    assert main(["track", "study.rock", "2026.csv", "--match", "q2", "cheese", "--study", "study.rock"]) == 0
    assert "Bees" in capsys.readouterr().out
    stored = rock.load_study("study.rock").merge([0, 1]).parent.track().waves[0]
    assert stored.shares == run.track({"2026": second.drop(columns="q1")}).waves[0].shares
    assert rock.load_study("study.rock", pin="Two").track().waves[0].name == "2026"
    before = (folder / "study.rock").read_bytes()
    second.drop(columns=QUESTIONS[3:]).to_csv("short.csv", index=False)
    assert main(["track", "study.rock", "short.csv", "--study", "study.rock", "-o", "rows.csv"]) == 2
    assert "q12" in capsys.readouterr().err
    assert (folder / "study.rock").read_bytes() == before and not (folder / "rows.csv").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "no wave"),
        (["absent.csv"], "absent.csv"),
        (["2026.csv", "-o", "study.rock"], "input"),
        (["2026.csv", "-o", "rows.sav"], "SPSS"),
        (["2026.csv", "--wave-column", "yaer"], "yaer"),
        (["2026.csv", "--wave-column", "respondent_id"], "too many"),
        (["2026.csv", "--reverse", "region"], "no scale"),
        (["2026.csv", "--accept", "q99"], "q99"),
        (["2026.csv", "--weight", "region"], "no number"),
    ],
)
@pytest.mark.slow
def test_slips_are_refused(folder, capsys, options, cause):
    assert main(["track", "study.rock", *options]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.slow
def test_the_workbook_has_the_tables_and_numbers_that_can_be_summed(run, second, tmp_path):
    (tracking := run.track({"=2026": second})).export(tmp_path / "waves.xlsx")
    book = pd.read_excel(tmp_path / "waves.xlsx", sheet_name=None, engine="calamine")
    assert book["Shares"]["Share"].tolist() == pytest.approx(tracking.waves[0].shares)
    assert book["Rows"]["weight"].sum() == pytest.approx(second["weight"].sum())
    assert set(book["Rows"]["wave"]) == {"=2026"}


@pytest.mark.slow
def test_files_for_others_have_native_charts_and_give_nobody_away(run, tmp_path):
    from pptx import Presentation

    table = survey(600, 3, (0.3, 0.3, 0.4)).assign(email=[f"p{n}@example.org" for n in range(600)])
    table.loc[0, "q3"], table.loc[1, "region"] = "Ask Greta Gossip", "Tiny Island"
    table["market"] = np.where(table.index < 3, "Atlantis", "Mainland")
    tracking = run.track(table, wave_column="market")
    assert "q3 = Ask Greta Gossip" in tracking.waves[0].unmatched
    for each in (tracking, run.track({"All": table})):
        each.slides(tmp_path / "waves.pptx")
        each.report(tmp_path / "waves.html")
        with zipfile.ZipFile(tmp_path / "waves.pptx") as deck:
            told = b"".join(map(deck.read, deck.namelist())) + (tmp_path / "waves.html").read_bytes()
        assert [
            text for text in (b"Greta", b"Tiny Island", b"example.org", b"Atlantis") if text in told
        ] == []
    slides = Presentation(io.BytesIO((tmp_path / "waves.pptx").read_bytes())).slides
    chart = next(shape.chart for slide in slides for shape in slide.shapes if shape.has_chart)
    drawn = {series.name: list(series.values) for series in chart.plots[0].series}
    assert drawn["All"] == pytest.approx(each.waves[0].shares, abs=1e-3)
    assert drawn["Study"] == pytest.approx(each.waves[0].reference_shares, abs=1e-3)


@pytest.mark.slow
def test_the_slides_name_their_bars_and_give_each_segment_its_moves(run, tmp_path):
    from pptx import Presentation

    table = survey(1500, 3, (0.3, 0.3, 0.4), first_id=1000).drop(columns="weight")
    table.loc[::3, QUESTIONS[:6]] = "Neither"
    (tracking := run.track({"Spring": table})).slides(tmp_path / "waves.pptx")
    shares, moves = (list(slide.shapes) for slide in list(Presentation(tmp_path / "waves.pptx").slides)[1:3])
    chart = next(shape.chart for shape in shares if shape.has_chart)
    assert not chart.has_legend and b"(Spring)" in chart.part.blob
    assert any("unweighted" in shape.text for shape in shares if shape.has_text_frame)
    rows = list(next(shape.table for shape in moves if shape.has_table).rows)[1:]
    assert len(rows) < len(tracking.changes) and any(shape.has_chart for shape in moves)
    assert {row.cells[0].text.split()[-1] for row in rows} == set(tracking.changes["Name"])
