"""The slides and the report, as a client reads them."""

import io
import re
import shutil
import subprocess
import zipfile
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from openxml_audit import OpenXmlValidator, ValidationSeverity
from pptx import Presentation
from pptx.util import Inches

import rock
from rock._cli import main
from rock._export.deck import deck_bytes
from rock._export.pages import Bars, Cell, Page, Series, Story, Table
from rock._export.report import story_html
from tests.defaults.documents import people, run_on, slides_of, slides_text
from tests.output.office import converted, template

WORDING = {
    "English": (
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        "Thinking of the last year and of all the shops that you use, how far do you agree that {} matter",
        [
            "prices",
            "opening hours",
            "environmentally responsible suppliers",
            "deliveries",
            "brands",
            "queues",
        ],
    ),
    "Russian": (
        [
            "Совершенно не согласен",
            "Скорее не согласен",
            "Затрудняюсь",
            "Скорее согласен",
            "Полностью согласен",
        ],
        "{} для меня важнее всего остального при выборе магазина",
        ["Достопримечательности", "Высококвалифицированные продавцы", "Цены", "Доставка", "Марки", "Очереди"],
    ),
    "Chinese": (
        ["非常不同意", "不同意", "一般", "同意", "非常同意"],
        "{}是我在过去十二个月里选择购物场所时最看重的因素之一",
        ["价格", "营业时间", "对环境负责的供应商", "送货服务", "品牌", "排队时间"],
    ),
}
SHARE = r"(\d+(?:\.\d)?%)"


def survey(k=3, language="English", rows=480):
    scale, wording, topics = WORDING[language]
    rng = np.random.default_rng(k)
    groups = np.sort(np.r_[np.arange(rows // 2) % k, rng.integers(k, size=rows // 2) // 2])
    centres = 0.4 + 3.2 * (np.arange(5, 5 + k)[:, None] * 11 >> np.arange(6) & 1)
    scores = np.rint(centres[groups] + rng.normal(0, 0.6, (rows, 6))).clip(0, 4).astype(int)
    table = pd.DataFrame(np.array(scale)[scores], columns=[wording.format(topic) for topic in topics])
    order = {name: {"order": scale} for name in table}
    table["store"] = np.array(["kiosk", "market", "mall"])[groups % 3]
    table["income"] = np.array(["low", "high"])[rng.integers(2, size=rows)]
    table["age"] = 20 + 12 * (groups % 3) + rng.integers(30, size=rows)
    table["gender"] = np.where(rng.random(rows) < 0.25 + 0.5 * (groups == 1), "woman", "man")
    table["w"] = rng.uniform(0.5, 2, rows).round(2)
    held_back = ["store", "income", "age", "gender"]
    return table, run_on(table, groups, columns=order, hold_back=held_back, weight="w")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    table, run = survey()
    run, folder = run.with_names(["Savers", "Locals", "Browsers"]), tmp_path_factory.mktemp("story")
    run.slides(folder / "s.pptx", title="Who shops here")
    run.report(folder / "r.html", title="Who shops here")
    slides = {slide.name: slide for slide in Presentation(folder / "s.pptx").slides}
    return table.assign(name=np.array(run.names)[run.labels]), run, slides, folder


def chart_of(slide):
    return next(shape.chart for shape in slide.shapes if shape.has_chart)


def rows_of(slide):
    table = next(shape.table for shape in slide.shapes if shape.has_table)
    return [[cell.text.removeprefix("■\xa0") for cell in row.cells] for row in table.rows]


def text_of(slide):
    return " ".join(slide.element.xpath(".//a:t/text()"))


def by_segment(table, values):
    return (values * table["w"]).groupby(table["name"]).sum() / table.groupby("name")["w"].sum()


def test_the_headline_on_sizes_names_the_largest(made):
    table, _, slides, _ = made
    shares = table.groupby("name")["w"].sum() / table["w"].sum()
    name, share = re.search(rf"“(.+)”.* {SHARE}", slides["glance"].shapes.title.text).groups()
    assert (name, share) == (shares.idxmax(), f"{shares.max():.0%}")


def test_a_portrait_leads_with_a_gap_of_its_chart_and_gaps_point_both_ways(made):
    table, run, slides, _ = made
    agrees = table.iloc[:, :6].isin(["Agree", "Strongly agree"])
    disagrees = table.iloc[:, :6].isin(["Disagree", "Strongly disagree"])
    signs = set()
    for number, name in enumerate(run.names):
        slide = slides[f"cluster{number}"]
        rows, gaps = rows_of(slide)[1:], chart_of(slide).series[0].values
        assert re.findall(SHARE, slide.shapes.title.text) in [row[1:] for row in rows]
        for (label, own, everyone), gap in zip(rows, gaps, strict=True):
            [topic] = [
                at for at, words in enumerate(WORDING["English"][2]) if words.split()[0] in label.lower()
            ]
            holds = (disagrees if "disagree" in label.lower() else agrees).iloc[:, topic]
            exact = by_segment(table, holds)[name], np.average(holds, weights=table["w"])
            assert [float(own[:-1]), float(everyone[:-1])] == pytest.approx(100 * np.array(exact), abs=0.5)
            assert gap == pytest.approx(float(own[:-1]) - float(everyone[:-1]), abs=0.5)
            signs.add(np.sign(gap))
        assert text_of(slide).count("Base") == 1 and not re.search(r"n\s=", text_of(slide))
    assert signs == {-1, 1}


def test_the_headline_of_the_heat_map_gives_the_ends_of_its_widest_row(made):
    headings, *rows = rows_of(made[2]["divides"])
    shares = (
        pd.DataFrame(rows, columns=headings).set_index("").iloc[:, :-1].map(lambda text: float(text[:-1]))
    )
    label, low, high = re.search(
        rf"“(.+)”.* {SHARE} to {SHARE}", made[2]["divides"].shapes.title.text
    ).groups()
    row = shares.loc[label]
    assert (float(low[:-1]), float(high[:-1])) == (row.min(), row.max())
    assert np.ptp(row) >= np.ptp(shares, axis=1).max() - 1


def test_headlines_on_who_they_are_follow_from_the_rows_and_chance_is_no_finding(made):
    table, _, slides, _ = made
    ages, headline = by_segment(table, table["age"]), slides["who-age"].shapes.title.text
    assert f"{ages.max():.1f} in “{ages.idxmax()}”" in headline
    assert f"{np.average(table['age'], weights=table['w']):.1f} overall" in headline
    headline = slides["who-gender"].shapes.title.text
    shares = by_segment(table, table["gender"] == re.search("“(.+?)”", headline)[1])
    assert f"{shares.max():.0%} in “{shares.idxmax()}”" in headline
    assert "who-income" not in slides and "income" in text_of(slides["glance"]).lower()
    assert not any(re.search("(low|high): ", text_of(slides[f"cluster{number}"])) for number in range(3))


@pytest.mark.parametrize("k", [2, pytest.param(5, marks=pytest.mark.slow)])
def test_the_evidence_is_for_the_number_that_was_chosen(k, made, tmp_path):
    rock.cluster(made[1].dataset, n_clusters=k).slides(tmp_path / "s.pptx")
    [slide] = [slide for slide in Presentation(tmp_path / "s.pptx").slides if slide.name == "why"]
    counts = [int(label.split()[0]) for label in chart_of(slide).plots[0].categories]
    fit = {1: 0} | dict(zip(counts, chart_of(slide).series[0].values, strict=True))
    assert re.findall(r"(\d+) segments", slide.shapes.title.text) == [str(k)]
    gains = {count: round(fit[count], 2) - round(fit[count - 1], 2) for count in counts if count - 1 in fit}
    is_best = gains[k] > max([0, *(gain for count, gain in gains.items() if count > k)])
    assert ("choice" not in slide.shapes.title.text) == is_best or "stable" in slide.shapes.title.text
    assert not re.search(r"\d\.\d", slide.shapes.title.text)
    assert [row[0] for row in rows_of(slide) if "chosen" in row[0]] == [f"{k} (chosen)"]


def test_slides_and_report_tell_one_story_without_the_words_of_the_workshop(made):
    _, _, slides, folder = made
    page = BeautifulSoup((folder / "r.html").read_text("utf-8"), "html.parser")
    named = {name: slide for name, slide in slides.items() if name}
    assert [page.find(id=name).h2.text for name in named] == [
        one.shapes.title.text.replace("\v", "") for one in named.values()
    ]
    cover = Presentation(folder / "s.pptx").slides[0]
    assert page.h1.text == cover.shapes.title.text == "Who shops here"
    for slide in [cover, *list(named.values())[: list(named).index("why")]]:
        assert not re.search("(?i)theta|goodness|held.back|cluster|latent", text_of(slide))


def test_demographics_come_first_unless_the_user_chooses(made, tmp_path):
    table, run, slides, _ = made
    assert [name[4:] for name in slides if name.startswith("who-")] == ["gender", "age", "store"]
    run.report(tmp_path / "r.html", describe_by=(chosen := ["store", table.columns[0], "income"]))
    page = BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser")
    assert [section["id"][4:] for section in page.select("section[id^=who-]")] == chosen
    assert not re.search(r"\d", page.find(id="who-income").h2.text)
    for name, cause in (("w", "left out"), ("shoe size", "not in the data")):
        with pytest.raises(rock.RockError, match=f"{name}.*{cause}.*gender"):
            run.slides(tmp_path / "s.pptx", describe_by=name)
    assert not (tmp_path / "s.pptx").exists()


def test_a_template_gives_size_room_fonts_and_colours_and_none_of_its_content(made, tmp_path):
    (path := tmp_path / "client.potx").write_bytes(template())
    made[1].slides(tmp_path / "s.pptx", template=path)
    deck = Presentation(tmp_path / "s.pptx")
    assert (deck.slide_width, deck.slides[0].slide_layout.name) == (Inches(10), "Title Slide")
    for slide in deck.slides:
        assert all(shape.text_frame.text for shape in slide.placeholders)
        assert not slide.element.xpath(".//a:latin")
        assert all(len({*bytes.fromhex(grey)}) == 1 for grey in slide.element.xpath(".//a:srgbClr/@val"))
        for shape in (shape for shape in slide.shapes if not shape.is_placeholder):
            assert Inches(1.5) - 9 <= shape.left <= shape.left + shape.width <= Inches(9.5) + 9
    with zipfile.ZipFile(tmp_path / "s.pptx") as file:
        parts = b" ".join(map(file.read, file.namelist()))
    assert b"E4007C" in parts and b"Confidential" not in parts
    made[1].report(tmp_path / "r.html", template=path)
    assert re.search(r'(?s)"Verdana".*rgba\(228,0,124', (tmp_path / "r.html").read_text("utf-8"))
    with pytest.raises(rock.RockError, match="overwritten"):
        made[1].slides(path, template=path)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (lambda: b"", "not a PowerPoint"),
        (lambda: b"a,b\n1,2\n", "not a PowerPoint"),
        (lambda: template()[:9000], "damaged"),
        (lambda: template(declared="document"), "not a PowerPoint"),
        (lambda: template(declared="macroEnabled"), "has macros"),
        (lambda: template(titles=False), "no layout with a title"),
    ],
)
def test_a_file_that_is_no_template_is_refused_before_any_work(content, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.pptx").write_bytes(content())
    assert main(["cluster", "absent.csv", "--slides", "s.pptx", "--template", "t.pptx"]) == 2
    assert said in capsys.readouterr().err


@pytest.mark.slow
def test_the_command_takes_the_choices_and_keeps_them_in_the_study(made, tmp_path, monkeypatch):
    from rock._study.cache import Cache
    from rock._study.file import from_bytes

    monkeypatch.chdir(tmp_path)
    made[0].drop(columns="name").to_csv("survey.csv", index=False)
    (tmp_path / "t.potx").write_bytes(content := template())
    options = "-k 3 --slides s.pptx --study s.rock --title Shoppers --template t.potx"
    assert main(["cluster", "survey.csv", *options.split(), "--describe-by=age", "--describe-by=store"]) == 0
    slides = Presentation("s.pptx").slides
    assert slides[0].shapes.title.text == "Shoppers"
    assert [slide.name for slide in slides if slide.name.startswith("who")] == ["who-age", "who-store"]
    brief = from_bytes((tmp_path / "s.rock").read_bytes()).unpacked(Cache())[0].brief
    assert (brief.title, brief.describe_by, brief.template) == ("Shoppers", ("age", "store"), content)


def long_story():
    shares = np.linspace(0.05, 0.6, 40)
    series = [
        Series(
            wave, shares, [f"{share:.0%}" for share in shares], [0], [(s - 0.02, s + 0.03) for s in shares]
        )
        for wave in ("=2025", "2026\x00")
    ]
    labels = [[Cell(f"row {number}")] for number in range(40)]
    wide = Table([Cell(f"column{n}") for n in range(30)], [[Cell(f"{n}00,000") for n in range(1, 31)]])
    pages = (
        Page("long", "Long", "", Bars(Table([Cell("")], labels), series, ordered=True)),
        Page("wide", "W", "", wide),
    )
    return Story("<b>", "", pages)


def test_what_does_not_fit_goes_on_to_further_slides_on_the_same_scale():
    slides = list(Presentation(io.BytesIO(deck_bytes(story := long_story()))).slides)
    charts = [chart_of(slide) for slide in slides if slide.name.startswith("long")]
    assert len(charts) > 1 and len({round(chart.value_axis.maximum_scale, 1) for chart in charts}) == 1
    assert [value for chart in charts for value in chart.series[1].values] == pytest.approx(
        np.linspace(0.05, 0.6, 40)
    )
    errors = [charts[0].series[0]._element.xpath(f".//c:{side}//c:v/text()")[0] for side in ("minus", "plus")]
    assert list(map(float, errors)) == pytest.approx([0.02, 0.03])
    cells = [cell for slide in slides if slide.name.startswith("wide") for cell in rows_of(slide)[1][1:]]
    assert cells == [f"{n}00,000" for n in range(2, 31)]
    assert BeautifulSoup(story_html(story), "html.parser").h1.text == "<b>"


def test_a_difference_of_the_outliers_alone_is_no_finding_about_the_segments(tmp_path):
    groups = np.repeat([0, 1, 2, 3, -1], [100, 100, 100, 100, 16])
    table = people(groups).assign(gender=np.where((groups < 0) | (np.arange(416) % 101 % 4 == 0), "f", "m"))
    run = run_on(table, groups, hold_back=["gender"])
    assert "Outliers" in run.profile().query("Answer == 'f'")["Test"].item()
    [slide] = [slide for slide in slides_of(run, tmp_path).slides if slide.name == "who-gender"]
    assert "%" not in slide.shapes.title.text


def test_a_segment_of_few_people_has_no_figures(tmp_path):
    groups = [0] * 30 + [1] * 30 + [2] * 3
    table = pd.DataFrame({f"q{n}": np.array(["tea", "jam", "rum"])[groups] for n in range(3)})
    assert "fewer than 5" in slides_text(run_on(table, groups), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("k", "language", "design"),
    [
        (2, "English", template),
        (12, "English", None),
        (12, "Russian", template),
        (5, "Russian", None),
        (12, "Chinese", None),
    ],
)
def test_no_text_overflows_collides_or_breaks_inside_a_word(k, language, design, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on the PATH")
    title = "; ".join(WORDING[language][2])
    survey(k, language)[1].slides(path := tmp_path / "s.pptx", title=title, template=design and design())
    command = ["pdftotext", "-bbox", converted(path, "pdf"), "-"]
    pages = BeautifulSoup(subprocess.run(command, check=True, capture_output=True).stdout, "html.parser")(
        "page"
    )
    for slide, page in zip(Presentation(path).slides, pages, strict=True):
        assert faults(slide, page) == [], slide.name


def faults(slide, page):
    """Of a slide as LibreOffice set it."""
    words = [
        (word.text, np.array([float(word[side]) for side in ("xmin", "ymin", "xmax", "ymax")]))
        for word in page("word")
    ]
    shapes = [np.array([s.left, s.top, s.left + s.width, s.top + s.height]) / 12700 for s in slide.shapes]
    found = [
        ("outside", text)
        for text, box in words
        if not any(overlap(box, own) > 0.7 * overlap(box, box) for own in shapes)
    ]
    pairs = combinations([*words], 2)
    found += [
        ("collide", a, b)
        for (a, one), (b, other) in pairs
        if overlap(one, other) > 0.3 * min(overlap(one, one), overlap(other, other))
    ]
    found += [("shapes",) for one, other in combinations(shapes, 2) if overlap(one, other) > 20]
    letters, drawn = r"[A-Za-zА-яё]{4,}", " ".join(text for text, _ in words).casefold()  # noqa: RUF001
    return found + [
        ("broken", word) for word in re.findall(letters, text_of(slide)) if word.casefold() not in drawn
    ]


def overlap(one, other):
    return np.prod(np.clip(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), 0, None))


def schema_errors(path):
    """Its warnings are advice, as against the inline strings of a workbook that is written row by row."""
    found = OpenXmlValidator(max_errors=0).validate(path).errors
    return [str(error) for error in found if error.severity == ValidationSeverity.ERROR]


@pytest.mark.slow
def test_every_office_file_follows_the_schemas(made, tmp_path):
    run, names = made[1], ["plain.pptx", "client.pptx", "long.pptx", "rows.xlsx", "tool.xlsx", "chart.xlsx"]
    run.slides(tmp_path / "plain.pptx")
    run.slides(tmp_path / "client.pptx", template=template())
    (tmp_path / "long.pptx").write_bytes(deck_bytes(long_story()))
    run.export(tmp_path / "rows.xlsx")
    run.typing_tool(tmp_path / "tool.xlsx")
    (tmp_path / "chart.xlsx").write_bytes(chart_of(made[2]["glance"]).part.chart_workbook.xlsx_part.blob)
    assert {name: schema_errors(tmp_path / name) for name in names} == {name: [] for name in names}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "old", "new"),
    [
        ("pptx", b"<a:noAutofit/>", b"<a:neverAutofit/>"),
        ("pptx", b'anchor="ctr"', b'anchor="middle"'),
        ("pptx", b'<c:barDir val="bar"/>', b""),
        ("pptx", b'<c:gapWidth val="', b'<c:gapWidth val="99'),
        ("xlsx", b"<sheetData>", b"<sheetData/><sheetData>"),
    ],
)
def test_the_schemas_catch_a_broken_file(ending, old, new, made, tmp_path):
    made[1].export(made[3] / "s.xlsx")
    with (
        zipfile.ZipFile(made[3] / f"s.{ending}") as source,
        zipfile.ZipFile(path := tmp_path / f"b.{ending}", "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    assert schema_errors(path)
