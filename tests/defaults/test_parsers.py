"""A file is called damaged only if it is, and formats are read as they are defined."""

import gzip
import io
import struct
import sys
import zipfile

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from rock import RockError, read
from rock._io.formats import isolation
from tests.reading.samples import survey, workbook
from tests.reading.test_formats import parquet
from tests.reading.test_labelled import PETS, rds, sav, written

ODS = "application/vnd.oasis.opendocument.spreadsheet"
XMLNS = "urn:oasis:names:tc:opendocument:xmlns"


def ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{name}="{XMLNS}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", ODS)
        archive.writestr(
            "META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{XMLNS}:manifest:1.0"/>'
        )
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a module before the installed one, for the parsers' process."""

    def install(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
        monkeypatch.setattr(isolation, "_idle", {})

    return install


def test_an_opendocument_sheet_is_read():
    data = read(ods([["pet", "drink"], *[["cat", "tea"], ["dog", "milk"]] * 5]))
    assert data.table.to_dict("list") == {"pet": ["cat", "dog"] * 5, "drink": ["tea", "milk"] * 5}


@pytest.mark.parametrize(
    ("module", "library", "make"),
    [
        ("python_calamine", "python-calamine", lambda: workbook(Data=survey(8))),
        ("pyreadstat", "pyreadstat", lambda: sav(PETS)),
        ("rdata", "rdata", lambda: rds(PETS)),
    ],
)
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise TypeError('a new argument')", "TypeError: a new argument"),
        ("import os; os._exit(7)", "status 7"),
    ],
)
def test_a_parsers_own_failure_names_it(stand_in, module, library, make, source, cause):
    content = make()
    stand_in(module, source)
    with pytest.raises(RockError, match=rf"{library} \d.*{cause}") as raised:
        read(content)
    assert "damaged" not in str(raised.value)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (pa.ArrowNotImplementedError("no such codec"), r"pyarrow \d.*no such codec"),
        (OSError("Not yet implemented: this encoding"), r"pyarrow \d.*this encoding"),
        (OSError(5, "Input/output error"), "Input/output error"),
        (MemoryError(), "free memory"),
    ],
)
def test_arrows_own_failure_is_no_damage(monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    content = parquet(PETS)
    monkeypatch.setattr(pq, "ParquetFile", fail)
    with pytest.raises(RockError, match=message) as raised:
        read(content)
    assert "damaged" not in str(raised.value)


def test_an_archive_in_an_unknown_method_is_no_damage():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("rows.csv", "a,b\n1,2\n")
    content = bytearray(file.getvalue())
    struct.pack_into("<H", content, content.index(b"PK\1\2") + 10, 9)  # Deflate64, as Windows writes it.
    with pytest.raises(RockError, match=r"Python 3.*not supported"):
        read(bytes(content))


def test_an_abort_on_windows_is_lack_of_memory(stand_in, monkeypatch):
    stand_in("python_calamine", "import os; os._exit(1)")
    monkeypatch.setattr(psutil.Popen, "wait", lambda *_: 0xC0000409)
    with pytest.raises(RockError, match="MB of memory"):
        read(workbook(Data=survey(8)))


@pytest.mark.parametrize(
    "make",
    [lambda: workbook(Data=survey(8)), lambda: parquet(PETS), lambda: gzip.compress(b"a,b\n1,2\n" * 9)],
)
def test_a_file_that_is_cut_off_is_damaged(make):
    with pytest.raises(RockError, match="is damaged"):
        read(make()[:-12])


@pytest.mark.parametrize(("encoding", "town"), [("cp1251", "Москва"), ("latin_1", "Orléan")])
def test_the_encoding_of_an_spss_file_can_be_named(encoding, town):
    content = sav(pd.DataFrame({"town": ["TOWN_1", "other"] * 3, "pet": ["a", "b", "c"] * 2}))
    content = content.replace(b"TOWN_1", town.encode(encoding))
    assert read(content, encoding=encoding).table["town"][0] == town
    with pytest.raises(RockError, match="Name its encoding"):
        read(content)


def test_only_sas_own_formats_are_times():
    formats = {"visit": "TIMEPT.", "band": "DATEGRP.", "day": "DATE9.", "iso": "YYMMDD10.", "at": "TIME8."}
    frame = pd.DataFrame(dict.fromkeys(formats, [3.0, 4.0] * 3))
    first = read(written(pyreadstat.write_xport, frame, variable_format=formats)).original.iloc[0]
    assert first.tolist() == ["3", "3", "1960-01-04", "1960-01-04", "00:00:03"]
