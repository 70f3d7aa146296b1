"""Makes a run with known clusters, and reads everything that its report and slides hold."""

import html
import io
import re
import zipfile

import pandas as pd
from pptx import Presentation

import rock
from tests.explain.runs import with_labels


def people(groups):
    """Six questions whose answers follow the groups."""
    return pd.DataFrame({f"ask_{letter}": [f"{letter}{group}x" for group in groups] for letter in "abcdef"})


def run_on(source, groups, **settings):
    data = source.to_csv(index=False).encode() if isinstance(source, pd.DataFrame) else source
    return with_labels(rock.read(data, **settings), groups)


def report_text(run, folder):
    run.report(folder / "report.html")
    return html.unescape((folder / "report.html").read_text(encoding="utf-8"))


def slides_of(run, folder):
    run.slides(folder / "slides.pptx")
    return Presentation(folder / "slides.pptx")


def slides_text(run, folder):
    """Of every part, with the workbooks inside the charts."""
    run.slides(folder / "slides.pptx")
    return html.unescape(_unpacked((folder / "slides.pptx").read_bytes()))


def both_texts(run, folder):
    return report_text(run, folder), slides_text(run, folder)


def charts(deck, name):
    slides = (slide for slide in deck.slides if re.match(name, slide.name))
    return [shape.chart for slide in slides for shape in slide.shapes if shape.has_chart]


def _unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        parts = {name: file.read(name) for name in file.namelist()}
    return " ".join(
        _unpacked(part) if name.endswith(".xlsx") else part.decode(errors="ignore")
        for name, part in parts.items()
    )
