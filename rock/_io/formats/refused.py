"""Files that hold no rows which can be read, called by their names."""

import re

from rock._base.errors import RockError

READABLE = "delimited text, Excel, Parquet, JSON, SPSS, Stata, SAS, R, ARFF or Orange"

_JUDGED_BYTES = 2_000
_NO_DATA = f"not rows of data. Open the file that its table came from: {READABLE}."
_CONVERT = "which cannot be read. Save its table as CSV or Parquet."
_UNPACK = "which cannot be unpacked here. Unpack it, and open the file inside."
_MARKUP = rb"(?i:(\xef\xbb\xbf)?\s*(?>(<\?xml[^>]*>\s*|<!--[^>]*-->\s*)*)%b)"
_OWN = rb'\s*\{\s*"rock_%b"\s*:'

_KINDS = {
    _OWN % b"model": "a saved model, not rows of data. Label rows with it: rock label MODEL FILE.",
    _OWN
    % b"settings": "a file of reading settings, not rows of data. Give it as the settings of a data file.",
    _OWN % b"study": "a saved study, not rows of data. Open it in the dashboard, or with rock.load_study.",
    rb"\x89PNG": f"a picture (PNG), {_NO_DATA}",
    rb"\xff\xd8\xff": f"a picture (JPEG), {_NO_DATA}",
    rb"GIF8[79]a": f"a picture (GIF), {_NO_DATA}",
    rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0": f"a picture (BMP), {_NO_DATA}",
    rb"II\*\0|MM\0\*": f"a picture (TIFF), {_NO_DATA}",
    rb"RIFF.{4}WEBP": f"a picture (WebP), {_NO_DATA}",
    rb"\0{3}.ftyp(hei|mif1|avif)": f"a picture (HEIF), {_NO_DATA}",
    _MARKUP % rb"<(!doctype )?svg\b": f"a picture (SVG), {_NO_DATA}",
    rb"\s*%PDF-": f"a document (PDF), {_NO_DATA}",
    rb"\{\\rtf": f"a document (RTF), {_NO_DATA}",
    _MARKUP % rb"<(!doctype )?html\b": "a web page (HTML), not rows of data. Download the data file itself.",
    rb"(\xef\xbb\xbf)?\s*<\?xml": f"a document (XML), {_CONVERT}",
    rb"SQLite format 3\0": f"an SQLite database, {_CONVERT}",
    rb"ARROW1\0|FEA1\0": f"a Feather file, {_CONVERT}",
    rb"\x89HDF": f"an HDF5 file, {_CONVERT}",
    rb"\x80[\x02-\x05][\x95c\]}]": f"a Python pickle, {_CONVERT}",
    rb".{0,200}SPSS PORT FILE {10}": "an SPSS portable file, which cannot be read. Save it as .sav.",
    rb"\*\*COMPRESSED\*\*": "a SAS CPORT file, which cannot be read. Save it as .sas7bdat or .xpt.",
    rb"\0{12}\xc2\xea\x81\x63": "a SAS catalogue of formats, not rows of data. Open the .sas7bdat file.",
    rb"7z\xbc\xaf": f"a 7-Zip archive, {_UNPACK}",
    rb"Rar!\x1a": f"a RAR archive, {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"a Zstandard archive, {_UNPACK}",
    rb".{257}ustar(\0|  \0)": f"a tar archive, {_UNPACK}",
    rb"PK\x03\x04.{26}mimetypeapplication/vnd.oasis.opendocument.(text|pres)": f"a document, {_NO_DATA}",
}
# A zip archive lists its parts at its end.
_OFFICE_PARTS = {b"word/document.xml": "Word", b"ppt/presentation.xml": "PowerPoint"}
_LISTING_BYTES = 200_000


def check_not_refused(data: bytes) -> None:
    for signature, sentence in _KINDS.items():
        if re.match(signature, data[:_JUDGED_BYTES], re.DOTALL):
            raise RockError(f"This is {sentence}")
    for part, program in _OFFICE_PARTS.items():
        if data.startswith(b"PK\3\4") and part in data[-_LISTING_BYTES:]:
            raise RockError(f"This is a document ({program}), {_NO_DATA}")
