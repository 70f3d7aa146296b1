"""Opens exports in LibreOffice, as their readers would, and makes a client's template."""

import io
import shutil
import subprocess
import zipfile

import pytest
from pptx import Presentation
from pptx.util import Inches


def converted(path, ending):
    """The file after LibreOffice has opened it, calculated it and saved it as `ending`."""
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice is not on the PATH")
    folder = path.parent / "converted"
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", ending, "--outdir", folder, path]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return folder / f"{path.stem}.{ending}"


def template(*, declared="template", titles=True):
    """A dark .potx at 4:3, in Verdana, with a slide of another client's."""
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = "Confidential merger"
    deck.slides[0].notes_slide.notes_text_frame.text = "Confidential notes"
    deck.core_properties.author = "Confidential author"
    deck.slide_master.placeholders[1].left, deck.slide_master.placeholders[1].width = Inches(1.5), Inches(8)
    deck.slide_master.element.xpath("p:clrMap")[0].attrib.update({"bg1": "dk1", "tx1": "lt1"})
    for layout in () if titles else deck.slide_layouts:
        for shape in layout.element.xpath(".//p:sp[.//p:ph[@type='title' or @type='ctrTitle']]"):
            shape.getparent().remove(shape)
    deck.save(plain := io.BytesIO())
    changes = {"presentationml.presentation.main": f"presentationml.{declared}.main"}
    changes |= {'"Calibri"': '"Verdana"', "4F81BD": "E4007C"}
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(content := io.BytesIO(), "w") as target:
        for name in source.namelist():
            part = source.read(name)
            for old, new in changes.items():
                part = part.replace(old.encode(), new.encode())
            target.writestr(name, part)
    return content.getvalue()
