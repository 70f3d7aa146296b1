"""Takes the pictures of the tutorial and the README. Run python -m docs.make_pictures.

It needs the test extra, and Chromium, LibreOffice and pdftoppm on the PATH.
"""

import contextlib
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM_FLAGS, Dashboard, dashboard_server, find_chromium
from tests.output.office import converted

DOCS = Path(__file__).resolve().parent
NAMES = ("Bargain hunters", "Hurried", "Food lovers", "Busy cooks")
WIDTH, FIRST_PORTRAIT = 1280, "4"


def keep(picture: str, name: str) -> None:
    """A palette makes the file a third of the size."""
    Image.open(picture).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(
        DOCS / "pictures" / f"{name}.png", optimize=True
    )


def shoot(tab: Dashboard, name: str, height: int, part: str | None = None) -> None:
    tab.page.set_viewport_size({"width": WIDTH, "height": height})
    tab.page.mouse.move(0, 0)
    tab.page.evaluate("document.activeElement.blur(), document.querySelector('.stMain').scrollTo(0, 0)")
    tab.page.wait_for_timeout(4000)  # Plots are drawn, and notices fade, after the page has settled.
    (tab.part(part) if part else tab.page).screenshot(path="shot.png")
    keep("shot.png", name)


def walk(tab: Dashboard) -> None:
    shoot(tab.open("compare"), "compare", 800)
    tab.upload("2025.csv")
    tab.click("Check the reading")
    shoot(tab, "reading", 720)
    tab.click("Next")
    tab.click("Form them from the batteries only")
    shoot(tab, "basis", 620)
    tab.click("Next")
    for number, name in enumerate(NAMES):
        tab.type(f"card-{number}", name)
    shoot(tab, "segments", 800)
    with tab.rerun():
        tab.page.get_by_role("tab", name="Profile").click()
    shoot(tab, "profile", 800)
    tab.click("Next")
    tab.type("brief-title", "Who shops for food")
    shoot(tab, "hand-over", 800)
    shutil.copy(tab.download("Slides"), "deck.pptx")
    with tab.rerun():
        tab.page.locator("summary", has_text="New waves").click()
    tab.upload("2026.csv", "wave-file")
    shoot(tab, "waves", 1800, "waves-fold")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), sync_playwright() as playwright:
        exec(re.findall(r"```python\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.S)[0], {})
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        with dashboard_server(cwd=DOCS.parent) as (address, _):
            walk(Dashboard(browser, address, width=WIDTH))
        slides = converted(Path(folder, "deck.pptx"), "pdf")
        options = ["-png", "-singlefile", "-f", FIRST_PORTRAIT, "-scale-to", str(WIDTH)]
        subprocess.run(["pdftoppm", *options, slides, "slide"], check=True)
        keep("slide.png", "slide")


if __name__ == "__main__":
    main()
