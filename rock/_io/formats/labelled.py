"""SPSS, Stata and SAS, through pyreadstat."""

import codecs
import io
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from rock._data.settings import Settings
from rock._io.failures import READSTAT, damage_refused
from rock._io.formats import parsers
from rock._io.formats.cells import SECONDS_PER_DAY, clock_text, date_text
from rock._io.formats.isolation import isolated
from rock._io.formats.parsed import Parsed
from rock._io.formats.text import encoding_notes, encoding_of
from rock._io.formats.variables import Variable, parsed_variables
from rock._io.source import unpack

_LEAST_MEMORY = 1_000_000_000
_MEMORY_PER_BYTE = 60
_SPSS_EPOCH, _EPOCH_1960 = datetime(1582, 10, 14), datetime(1960, 1, 1)
_SPSS_HEADER_BYTES = 176
# Before Stata 14, a file did not say how its text was encoded.
_STATA_WITHOUT_ENCODING = re.compile(rb"[\x68-\x73][\x01\x02]\x01|<stata_dta><header><release>117")
# What svyset records, in fields of 33 bytes or, from Stata 14 on, of 129.
_STATA_WEIGHT = re.compile(rb"(?s)_dta\0(?:.{28}_svy_wvar\0.{23}|.{124}_svy_wvar\0.{119})([^\0]+)\0")

NumberTexts = dict[str, Callable[[float], str]]
"""How to write the numbers of a variable whose display format starts like each pattern."""

_SPSS_TIMES: NumberTexts = {
    r"[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR": lambda seconds: date_text(_SPSS_EPOCH, seconds),
    r"[DM]?TIME": clock_text,
}
_STATA_TIMES: NumberTexts = {
    r"%-?t?d": lambda days: date_text(_EPOCH_1960, days * SECONDS_PER_DAY),
    r"%-?t[cC](HH|hh)": lambda milliseconds: clock_text(milliseconds / 1000),
    r"%-?t[cC]": lambda milliseconds: date_text(_EPOCH_1960, milliseconds / 1000),
    r"%-?tw": lambda weeks: f"{1960 + weeks // 52:.0f}-W{weeks % 52 + 1:02.0f}",
    r"%-?tm": lambda months: f"{1960 + months // 12:.0f}-{months % 12 + 1:02.0f}",
    r"%-?tq": lambda quarters: f"{1960 + quarters // 4:.0f}Q{quarters % 4 + 1:.0f}",
    r"%-?th": lambda halves: f"{1960 + halves // 2:.0f}H{halves % 2 + 1:.0f}",
}
# Users name formats of their own, such as DATEGRP, so only a width and decimals may follow a name.
_SAS_FORMAT = r"(?:{})\d*\.?\d*$"
_SAS_TIMES: NumberTexts = {
    _SAS_FORMAT.format(r"DATETIME|DATEAMPM|MDYAMPM|([BE]|IS)8601D[TNZ]|NLDATM[A-Z]{0,2}"): (
        lambda seconds: date_text(_EPOCH_1960, seconds)
    ),
    _SAS_FORMAT.format(
        r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN"
        r"|([BE]|IS)8601DA|NLDATE(M[DN]|WN|Y[MQRW])?[LMSW]?|(MON|DOW)NAME"
    ): lambda days: date_text(_EPOCH_1960, days * SECONDS_PER_DAY),
    _SAS_FORMAT.format(r"TIME(AMPM)?|HHMM|TOD|([BE]|IS)8601TM"): clock_text,
}


@dataclass(frozen=True)
class _Format:
    kind: str
    signature: bytes
    reader: str
    times: NumberTexts


_SPSS = _Format("SPSS file", rb"\$FL[23]", "read_sav", _SPSS_TIMES)
_STATA = _Format("Stata file", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "read_dta", _STATA_TIMES)
_SAS = _Format("SAS file", rb"\0{12}\xc2\xea\x81\x60", "read_sas7bdat", _SAS_TIMES)
_XPORT = _Format("SAS transport file", rb"HEADER RECORD\*{7}LIB", "read_xport", _SAS_TIMES)


@dataclass(frozen=True)
class LabelledFile:
    """A file's variables as they are stored. `about` is pyreadstat's metadata."""

    variables: list[Variable]
    about: dict[str, Any]
    is_spss: bool

    @property
    def table(self) -> pd.DataFrame:
        """The codes, with a row for each of the file's, in the form that `sav_options` describes.

        SPSS has no tagged missing values, so those are empty. Other programs' dates become text.
        """
        return pd.DataFrame({variable.name: self._for_spss(variable) for variable in self.variables})

    def sav_options(self) -> dict[str, Any]:
        """Arguments of ``pyreadstat.write_sav`` that give `table` the file's labels and declarations."""
        labels = {
            variable.name: {code: text for code, text in variable.labels.items() if not variable.is_tag(code)}
            for variable in self.variables
        }
        options = {
            "file_label": self.about["file_label"] or "",
            "column_labels": {variable.name: variable.wording for variable in self.variables},
            "variable_value_labels": {name: found for name, found in labels.items() if found},
        }
        if not self.is_spss:
            return options
        return options | {
            "missing_ranges": {
                v.name: [low if low == high else {"lo": low, "hi": high} for low, high in v.missing_ranges]
                for v in self.variables
                if v.missing_ranges
            },
            "variable_measure": self.about["variable_measure"],
            "variable_display_width": self.about["variable_display_width"],
            "variable_format": self.about["original_variable_types"],
        }

    def _for_spss(self, variable: Variable) -> np.ndarray:
        values = [None if variable.is_tag(value) else value for value in variable.values]
        if variable.is_text or (variable.number_text and not self.is_spss):
            texts = ["" if value is None else variable.code_text(value) for value in values]
            return np.array(texts, object)[variable.codes]
        return np.array(values, float)[variable.codes]


def recognises(data: bytes) -> bool:
    return _format_of(data) is not None


def parse(data: bytes, settings: Settings) -> Parsed:
    # Settings that name none were saved when such a file was always read as Windows-1252.
    is_open = _STATA_WITHOUT_ENCODING.match(data) and (settings.encoding or not settings.complete)
    encoding = settings.stated("encoding")
    file = stored_file(data, encoding or ("latin-1" if is_open else None))
    assert file is not None
    if not is_open:
        return parsed_variables(file.variables, settings)
    if encoding is None:
        texts = (
            t
            for v in file.variables
            for t in (v.wording, *v.labels.values(), *v.values)
            if isinstance(t, str)
        )
        stored = "\n".join(texts).encode("latin-1", "replace")
        encoding = encoding_of(io.BytesIO(stored), settings)
        file = file if stored.isascii() else stored_file(data, encoding) or file
    parsed = parsed_variables(file.variables, settings)
    notes = (*encoding_notes(encoding, settings), *parsed.notes)
    return replace(parsed, storage=parsed.storage | {"encoding": encoding}, notes=notes)


def stored_file(data: bytes, encoding: str | None = None) -> LabelledFile | None:
    """None if the file, perhaps compressed, is of another format."""
    data = unpack(data)
    if (form := _format_of(data)) is None:
        return None
    options: dict[str, Any] = {} if form is _XPORT else {"user_missing": True}
    options["encoding"] = encoding and _iconv_name(encoding)
    most_bytes = _LEAST_MEMORY + _MEMORY_PER_BYTE * len(data)
    columns, about = isolated(
        parsers.stored_variables,
        data,
        form.reader,
        options,
        kind=form.kind,
        library=READSTAT,
        most_bytes=most_bytes,
    )
    with damage_refused(form.kind, READSTAT):
        weight = _weight_name(form, data, about)
        variables = [
            _variable(name, cells, about, form, is_weight=name == weight)
            for name, cells in zip(about["column_names"], columns, strict=True)
        ]
    return LabelledFile(variables, about, form is _SPSS)


def _iconv_name(encoding: str) -> str:
    """ReadStat decodes with iconv, which spells some names otherwise than Python."""
    with suppress(LookupError, ValueError):
        encoding = codecs.lookup(encoding).name
    return {"mac-roman": "macintosh", "utf-8-sig": "utf-8"}.get(encoding, encoding.replace("_", "-"))


def _format_of(data: bytes) -> _Format | None:
    return next((form for form in (_SPSS, _STATA, _SAS, _XPORT) if re.match(form.signature, data)), None)


def _variable(
    name: str, cells: parsers.Factorised, about: dict[str, Any], form: _Format, *, is_weight: bool
) -> Variable:
    is_text = about["readstat_variable_types"][name] == "string"
    display = "" if is_text else about["original_variable_types"].get(name) or ""
    labels = about["variable_value_labels"].get(name, {})
    values, codes = cells
    if about["readstat_variable_types"][name] == "float":  # In single precision, 5.1 is 5.099999904632568.
        values = [float(str(np.float32(v))) if isinstance(v, float) and v % 1 else v for v in values]
    return Variable(
        name or "",
        values,
        codes,
        is_text=is_text,
        wording=about["column_names_to_labels"].get(name) or "",
        labels={code: text for code, text in labels.items() if isinstance(code, str) or not is_text},
        measure=about["variable_measure"].get(name, ""),
        missing_ranges=[(span["lo"], span["hi"]) for span in about["missing_ranges"].get(name, ())],
        number_text=next((write for start, write in form.times.items() if re.match(start, display)), None),
        is_weight=is_weight,
    )


def _weight_name(form: _Format, data: bytes, about: dict[str, Any]) -> str | None:
    """pyreadstat does not pass this on."""
    if form is _STATA and (found := _STATA_WEIGHT.search(data)):
        return found[1].decode(errors="replace")
    if form is _SPSS and (place := _spss_weight_place(data)):
        numeric = [name for name, kind in about["readstat_variable_types"].items() if kind != "string"]
        return numeric[place - 1] if place <= len(numeric) else None
    return None


def _spss_weight_place(data: bytes) -> int:
    """The weight's place among the numeric variables, from 1; or 0.

    The header counts variable records, of which a text takes one for every eight bytes.
    """
    order = "<" if data[64] else ">"
    (records,) = struct.unpack_from(f"{order}i", data, 76)
    offset, place, width = _SPSS_HEADER_BYTES, 0, -1
    for _ in range(records):
        record_type, width, has_label, missing_values = struct.unpack_from(f"{order}4i", data, offset)
        if record_type != 2:
            return 0
        offset += 32
        if has_label:
            offset += 4 + (struct.unpack_from(f"{order}I", data, offset)[0] + 3) // 4 * 4
        offset += 8 * abs(missing_values)
        place += width == 0
    return place if width == 0 else 0
