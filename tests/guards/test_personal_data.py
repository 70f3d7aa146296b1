"""A token that is planted in personal cells reaches the rows' own export, and no file for others."""

import io
import zipfile

from tests.guards.generated import PHONE, TOKEN

FOR_OTHERS = ("report.html", "slides.pptx", "tool.xlsx", "model.json")


def text_of(content):
    """With that of every archive within, such as the workbook behind a chart."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.decode(errors="ignore").casefold()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return " ".join(text_of(archive.read(name)) for name in archive.namelist())


def check(study):
    paths = [study.folder / name for name in FOR_OTHERS]
    texts = {path.name: text_of(path.read_bytes()) for path in paths if path.exists()}
    assert len(texts) >= 3
    texts["notes"] = " ".join([*study.run.dataset.notes, *study.run.warnings, *study.run.names]).casefold()
    leaks = {
        name: text[max(0, at - 80) : at + 40]
        for name, text in texts.items()
        for token in (TOKEN, PHONE)
        if (at := text.find(token)) >= 0
    }
    assert leaks == {}
    for name in ("rows.csv", "rows.xlsx", "rows.sav"):
        assert TOKEN in text_of((study.folder / name).read_bytes())


def test_of_a_survey(survey):
    check(survey)
    assert not any(TOKEN in str(value).casefold() for value in survey.run.dataset.items.vocabulary.values)


def test_of_customers(sales):
    check(sales)
