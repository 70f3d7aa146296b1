"""Small files that unpack to a great size are refused, under a cap on memory and on processor time."""

import gzip
import io
import json
import re
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pytest

from rock._base.paths import APP_ROOT
from tests.reading.samples import workbook
from tests.reading.test_definitions import arrow
from tests.reading.test_labelled import r_frame, r_texts, r_vector

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")

# The cap is on data and not on addresses, so that the guards cannot see it and must hold by themselves.
CAPPED = """
import json, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (2_500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
import rock
from rock._io.streaming.stream import Reading, opened

def streamed(path):
    with opened(path, Reading(rock.Settings(), stream=True)):
        pass

ways = {"model": [rock.load_model], "settings": [lambda path: rock.Settings.from_json(path.read_bytes())]}
for path in sorted(Path(sys.argv[1]).iterdir()):
    for load in ways.get(path.name, [rock.read, streamed]):
        try:
            load(path)
            print(json.dumps([path.name, "It was read."]), flush=True)
        except rock.RockError as error:
            print(json.dumps([path.name, str(error)]), flush=True)
"""
LONG = "x" * 30_000


def packed(start, block, times):
    """Members of a gzip file follow each other, so a great one is made in no time."""
    return gzip.compress(start) + gzip.compress(block * (10_000_000 // len(block))) * times


def rezipped(data, name, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if part == name else old.read(part))
    return file.getvalue()


def repeating_workbook():
    rows = b'<row><c t="s"><v>0</v></c></row>' * 250_000
    body = lambda xml: re.sub(rb"<sheetData>.*</sheetData>", b"<sheetData>%b</sheetData>" % rows, xml)  # noqa: E731
    return rezipped(workbook(Data=[[LONG]]), "xl/worksheets/sheet1.xml", body)


def repeating_open_document():
    from odf import opendocument, table, text

    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    sheet.addElement(row := table.TableRow(numberrowsrepeated=1_000))
    row.addElement(cell := table.TableCell(valuetype="string", numbercolumnsrepeated=1_000))
    cell.addElement(text.P(text=LONG))
    book.spreadsheet.addElement(sheet)
    book.write(file := io.BytesIO())
    return file.getvalue()


def repeating_parquet(wrap=lambda texts: texts):
    texts = pa.DictionaryArray.from_arrays(np.zeros(300_000, np.int32), [LONG])
    return arrow(pa.table({"a": wrap(texts)}), store_schema=False)


def r_sequence():
    """1:2e9, which R stores as its length, start and step."""
    symbols = (struct.pack(">4i", 2, 1, 0x40009, len(name)) + name for name in (b"compact_intseq", b"base"))
    kind = b"".join(symbols) + struct.pack(">5i", 2, 13, 1, 13, 254)
    state = r_vector(14, 3, struct.pack(">3d", 2e9, 1, 1))
    return r_frame(a=struct.pack(">i", 238) + kind + state + struct.pack(">i", 254))


FILES = {
    "parquet": (repeating_parquet, "MB of text"),
    "parquet of lists": (
        lambda: repeating_parquet(lambda texts: pa.ListArray.from_arrays(np.arange(300_001), texts)),
        "MB of text",
    ),
    "xlsx": (repeating_workbook, "unpacks to more"),
    "ods": (repeating_open_document, "unpacks to more"),
    "one quoted cell": (lambda: packed(b'a,b\n"', b"x, ", 300), "is longer than"),
    "arff": (
        lambda: f"@relation r\n@attribute a {{{LONG},b}}\n@data\n".encode() + b"{}\n" * 50_000,
        "of text",
    ),
    "rds of texts": (lambda: packed(r_frame(a=r_texts())[:30], r_texts("a")[8:], 5), "texts, and at most"),
    "rds of a sequence": (r_sequence, "unpacks to more"),
    "json": (lambda: packed(b'[{"a": [', b"[],", 9), "GB of memory"),
    "json lines": (lambda: b"".join(b'{"%d": 1}\n' % key for key in range(90_000)), "cells"),
    "model": (lambda: b'{"rock_model": 1, "model": [' + b"[]," * 30_000_000 + b"[]]}", "GB of memory"),
    "settings": (
        lambda: b'{"rock_settings": 1, "columns": [' + b"[]," * 10_000_000 + b"[]]}",
        "GB of memory",
    ),
}


@pytest.mark.slow
def test_each_is_refused_whole_and_streamed(tmp_path):
    for name, (make, _) in FILES.items():
        (tmp_path / name).write_bytes(make())
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True, cwd=APP_ROOT
    )
    for path in tmp_path.iterdir():
        path.unlink()
    messages = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0, (messages[-1:], done.stderr[-2_000:])
    assert {name for name, _ in messages} == set(FILES)
    assert [(name, message) for name, message in messages if not re.search(FILES[name][1], message)] == []
