"""What a PowerPoint template gives the slides: layouts, room, fonts and colours. Our design is one too."""

import io
import math
import re
import zipfile
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from rock._base.errors import RockError
from rock._export.deck.fitting import Box, Font
from rock._export.pages import INK, LUMA
from rock._plots.style import cluster_colour

_MOST_BYTES = 500_000_000
_REMEDY = "Give a .pptx or .potx file that was saved by PowerPoint, without macros or a password."
_TITLES, _BODIES, _MARGINAL = ("title", "ctrTitle"), ("obj", "body", "subTitle"), ("dt", "ftr", "sldNum")
# Any other font is taken to be as wide as Verdana, which is also what many systems put in its place.
_NO_WIDER_THAN_ARIAL = re.compile("Arial$|Arial Narrow|Calibri$|Carlito|Helvetica$|Liberation|Times")
_WIDE, _CAPITALS = 1.16, 1.3
_BACKGROUND = "p:cSld/p:bg/p:bgPr/a:solidFill/* | p:cSld/p:bg/p:bgRef/*"
_VISIBLE = 70  # The least distance between two colours, in RGB.


class Paint(NamedTuple):
    """`name` is a colour of the theme, or six hex digits. `brightness` below 1 darkens it."""

    name: str
    rgb: tuple[int, ...]
    opacity: float = 1.0
    brightness: float = 1.0

    @property
    def lightness(self) -> float:
        return self.brightness * sum(part * weight for part, weight in zip(self.rgb, LUMA, strict=True))

    def faded(self, opacity: float) -> "Paint":
        return self._replace(opacity=opacity)


class Template:
    """Lengths and sizes are in points of a slide 540 high, whatever the real size. `unit` is one in EMU."""

    def __init__(self, content: bytes = b"") -> None:
        try:
            self.file = _opened(content) if content else _designed()
            self._read(is_ours=not content)
        except RockError:
            raise
        except Exception as error:  # Zip, XML and package errors have no common base.
            raise RockError(f"The template is not a PowerPoint file, or it is damaged. {_REMEDY}") from error

    def _read(self, *, is_ours: bool) -> None:
        width, height = self.file.slide_width, self.file.slide_height
        self.unit = min(height / 540, width / 720)
        self._slide = Box(0, 0, width / self.unit, height / self.unit)
        layouts = [layout for master in self.file.slide_masters for layout in master.slide_layouts]
        if not (layouts := [layout for layout in layouts if placeholders(layout, _TITLES)]):
            raise RockError("The template has no layout with a title. Add one under View, Slide Master.")
        content = max(layouts, key=self._suitability)
        self.body, heading = self._room(content), self.box(placeholders(content, _TITLES)[0])
        own = [layout for layout in layouts if layout.slide_master == content.slide_master]
        bare = (one for one in _of_type(own, "titleOnly") if self.box(one.placeholders[0]) == heading)
        self.content = next(bare, content)
        self._avoid_logos()
        covers = _of_type(layouts, "title") or [one for one in layouts if placeholders(one, ("ctrTitle",))]
        self.cover = (covers or layouts)[0]
        self.divider = (_of_type(own, "secHead") or [self.cover])[0]

        master, body = content.slide_master, next(iter(placeholders(content, _BODIES)), None)
        self._theme = parse_xml(_theme_of(master).blob)
        maps = content.element.xpath(".//a:overrideClrMapping") or master.element.xpath("p:clrMap")
        self._map = dict(maps[0].attrib)
        fills = [*content.element.xpath(_BACKGROUND), *master.element.xpath(_BACKGROUND)]
        self.paper = self._paint(fills, "bg1")
        self.ink = self._paint(_inherited(content, body, "a:defRPr/a:solidFill/*"), "tx1")
        if math.dist(self.paper.rgb, self.ink.rgb) < _VISIBLE:  # A picture covers the paper.
            self.paper = _hex(bytes(255 - part for part in self.ink.rgb).hex())
        self._neutral = self._paint([], "tx2") if is_ours else self.ink
        self.stretch = self._stretch("+mn")
        colours = [self._paint([], f"accent{number}") for number in range(1, 7)]
        self._colours: list[Paint] = []
        for colour in sorted(
            colours, key=lambda one: max(one.rgb) - min(one.rgb) < _VISIBLE / 3
        ):  # Greys last.
            is_new = all(math.dist(colour.rgb, other.rgb) > _VISIBLE / 2 for other in self._colours)
            if is_new and abs(colour.lightness - self.paper.lightness) > _VISIBLE / 2:
                self._colours.append(colour)
        self._colours = self._colours or [self.ink]
        self._colours += [_hex(cluster_colour(place)[1:]) for place in range(6, 12) if is_ours]

    def colour(self, place: int) -> Paint:
        """Beyond the template's own, the same come darker and then lighter."""
        if place < 0:
            return self._neutral if place == INK else self.muted(0.35)
        turn, place = divmod(place, len(self._colours))
        colour = self._colours[place]
        return (colour, colour._replace(brightness=0.6), colour.faded(0.5))[turn % 3]

    def muted(self, strength: float) -> Paint:
        """Between paper and ink. It is solid, since LibreOffice ignores the opacity of a table's rules."""
        pairs = zip(self.paper.rgb, self.ink.rgb, strict=True)
        return _hex(bytes(round(paper + strength * (ink - paper)) for paper, ink in pairs).hex())

    def shade(self, contrast: float) -> Paint:
        """Above everyone it has the first colour, and below it one that is far from that."""
        above = self._colours[0]
        far = (one for one in self._colours if math.dist(one.rgb, above.rgb) > 2 * _VISIBLE)
        return (above if contrast > 0 else next(far, self.ink)).faded(min(0.5, abs(contrast)))

    def ink_on(self, fill: Paint) -> Paint:
        light = fill.opacity * fill.lightness + (1 - fill.opacity) * self.paper.lightness
        return _hex("111111" if light > 135 else "FFFFFF")

    def on_white(self) -> tuple[tuple[str, ...], str]:
        """Its colours and its font, for a report."""
        seen = (one.rgb for one in self._colours if math.dist(one.rgb, (255, 255, 255)) > _VISIBLE)
        return tuple(f"#{bytes(rgb).hex()}" for rgb in seen), re.sub(r"[^\w ]", "", self._typeface("+mn"))

    def box(self, shape: Any) -> Box:
        return Box(
            *((length or 0) / self.unit for length in (shape.left, shape.top, shape.width, shape.height))
        )

    def text_room(self, layout: Any, shape: Any) -> tuple[Font, float, float]:
        """The font of a layout's placeholder, and the width and height within its margins."""

        def first(path: str, default: object) -> Any:
            return next(iter(_inherited(layout, shape, path)), default)

        stretch = self._stretch(first("a:defRPr/a:latin/@typeface", "+mn"))
        stretch *= _CAPITALS if first("a:defRPr/@cap", "none") != "none" else 1
        font = Font(int(first("a:defRPr/@sz", 1800)) * 127 / self.unit, stretch)
        font = font._replace(stretch=stretch + max(0, int(first("a:defRPr/@spc", 0))) / 1000).bold
        left, right, top, bottom = (
            int(first(f"../../a:bodyPr/@{side}Ins", 91440 if side in "lr" else 45720)) / self.unit
            for side in "lrtb"
        )
        box, indent = self.box(shape), int(first("@marL", 0)) / self.unit
        spacing = max(1, int(first("a:lnSpc/a:spcPct/@val", 0)) / 100_000)
        return font, box.width - left - right - indent, (box.height - top - bottom) / spacing

    def _suitability(self, layout: Any) -> tuple[bool, bool, bool, float]:
        """A plain layout with a wide title on top, and then the one with most room."""
        title, room = self.box(placeholders(layout, _TITLES)[0]), self._room(layout)
        is_on_top = title.top + title.height < 0.35 * self._slide.height < title.width
        is_plain = len(layout.placeholders) - len(placeholders(layout, _MARGINAL)) <= 2
        return is_on_top, layout.element.get("type") == "obj", is_plain, round(room.width * room.height, -4)

    def _room(self, layout: Any) -> Box:
        """Its placeholder for content, or without a large one, all below the title."""
        slide, title = self._slide, self.box(placeholders(layout, _TITLES)[0])
        boxes = [self.box(shape) for shape in placeholders(layout, _BODIES)]
        large = [box for box in boxes if box.width * box.height > 0.4 * slide.width * slide.height]
        room = large[0] if large else Box(0.06 * slide.width, 0, 0.88 * slide.width, 0.9 * slide.height)
        is_above = title.top < 0.4 * slide.height and title.left + title.width > room.left + 20
        top = max(room.top, min(title.top + title.height, slide.height / 2) if is_above else 30)
        feet = (self.box(shape).top for shape in placeholders(layout, _MARGINAL + _TITLES))
        bottom = min([room.top + room.height, *(foot for foot in feet if foot > 0.7 * slide.height)])
        return Box(room.left, top, room.width, bottom - top)

    def _avoid_logos(self) -> None:
        """Gives up the side of the room that costs least. A very large shape is a backdrop."""
        layout, least = self.content, 0.7 * self.body.width * self.body.height
        shown = () if layout.element.get("showMasterSp") == "0" else layout.slide_master.shapes
        for logo in (self.box(shape) for shape in (*shown, *layout.shapes) if not shape.is_placeholder):
            left, top, width, height = room = self.body
            after, below = logo.left + logo.width, logo.top + logo.height
            if min(after - left, below - top, left + width - logo.left, top + height - logo.top) > 0:
                rests = (
                    room._replace(width=logo.left - left - 4),
                    room._replace(height=logo.top - top - 4),
                    room._replace(left=after + 4, width=left + width - after - 4),
                    room._replace(top=below + 4, height=top + height - below - 4),
                )
                rest = max(rests, key=lambda box: box.width * box.height)
                self.body = rest if rest.width * rest.height >= least else room

    def _paint(self, elements: list[Any], default: str) -> Paint:
        name = elements[0].get("lastClr", elements[0].get("val", default)) if elements else default
        if re.fullmatch("[0-9A-Fa-f]{6}", name):
            return _hex(name)
        found = self._theme.find(f".//{{*}}clrScheme/{{*}}{self._map.get(name, name)}/*")
        if found is None:
            return self._paint([], default) if elements else _hex("808080")
        digits = found.get("lastClr", found.get("val", ""))
        return _hex(digits if re.fullmatch("[0-9A-Fa-f]{6}", digits) else "808080")._replace(name=name)

    def _typeface(self, name: str) -> str:
        kind = {"+mj": "major", "+mn": "minor"}.get(name[:3])
        return self._theme.find(f".//{{*}}{kind}Font/{{*}}latin").get("typeface") if kind else name

    def _stretch(self, name: str) -> float:
        return 1.02 if _NO_WIDER_THAN_ARIAL.match(self._typeface(name)) else _WIDE


def placeholders(layout: Any, kinds: tuple[str, ...]) -> list[Any]:
    return [shape for shape in layout.placeholders if shape.element.ph.get("type", "obj") in kinds]


def _of_type(layouts: list[Any], kind: str) -> list[Any]:
    return [layout for layout in layouts if layout.element.get("type") == kind]


def _inherited(layout: Any, shape: Any, path: str) -> list[Any]:
    """What a placeholder's first level has at `path`: its own, then its master's."""
    master, is_title = layout.slide_master, shape is not None and shape in placeholders(layout, _TITLES)
    shapes = [*([] if shape is None else [shape]), *placeholders(master, _TITLES if is_title else ("body",))]
    if path.startswith("../../"):
        return [found for one in shapes for found in one.element.xpath(f"p:txBody/{path[6:]}")]
    own = [found for one in shapes for found in one.element.xpath(f"p:txBody/a:lstStyle/a:lvl1pPr/{path}")]
    return own + master.element.xpath(f"p:txStyles/p:{'title' if is_title else 'body'}Style/a:lvl1pPr/{path}")


def _hex(digits: str) -> Paint:
    return Paint(digits.upper(), tuple(bytes.fromhex(digits)))


def _theme_of(master: Any) -> Any:
    return next(rel.target_part for rel in master.part.rels.values() if rel.reltype.endswith("/theme"))


def _opened(content: bytes) -> Any:
    """python-pptx refuses a .potx, which differs only in the type that it declares."""
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        if sum(member.file_size for member in source.infolist()) > _MOST_BYTES:
            raise RockError(f"The template holds over {_MOST_BYTES // 10**6} MB. Delete its slides first.")
        types = source.read("[Content_Types].xml")
        if b"macroEnabled.main" in types:
            raise RockError(f"The template has macros. {_REMEDY}")
        types = re.sub(rb"(presentationml\.)(template|slideshow)(\.main)", rb"\1presentation\3", types)
        for name in dict.fromkeys(source.namelist()):
            target.writestr(name, types if name == "[Content_Types].xml" else source.read(name))
    return _emptied(Presentation(copy))


def _emptied(file: Any) -> Any:
    """Its slides may be another client's, so nothing of them stays: no link, section, title or thumbnail."""
    package = file.part.package
    for owner in [package, *package.iter_parts()]:
        for key, rel in list(owner._rels.items()):
            if rel.reltype.endswith(("/slide", "/thumbnail", "/extended-properties", "/commentAuthors")):
                owner._rels.pop(key)
                for link in owner._element.xpath(f"//*[@r:id='{key}']") if hasattr(owner, "_element") else ():
                    link.getparent().remove(link)
            elif rel.reltype.endswith("/viewProps"):
                rel.target_part._blob = re.sub(rb"(?s)<p:sldLst>.*</p:sldLst>", b"", rel.target_part.blob)
    for listing in file.element.xpath("p:custShowLst | p:extLst/*[*[local-name()='sectionLst']]"):
        listing.getparent().remove(listing)
    return file


def _designed() -> Any:
    """The library's plain template, made wide and given our colours. Slides that users add match."""
    file = _emptied(Presentation())
    file.slide_width, file.slide_height = Pt(960), Pt(540)
    del file.element.sldSz.attrib["type"]
    master, theme = file.slide_master, _theme_of(file.slide_master)
    colours = {"dk1": "22272E", "lt1": "FFFFFF", "dk2": "12304A", "lt2": "F1F4F7"}
    colours |= {f"accent{place + 1}": cluster_colour(place)[1:] for place in range(6)}
    text = theme.blob.decode().replace('"Calibri"', '"Arial"')
    for name, digits in colours.items():
        text = re.sub(f"<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{digits}"/></a:{name}>', text)
    theme._blob = text.encode()
    for layout in list(master.slide_layouts):
        if layout.element.get("type") not in ("title", "obj", "secHead", "titleOnly", "blank"):
            master.slide_layouts.remove(layout)
    cover, _, divider, *_ = master.slide_layouts
    title, body, *feet = master.placeholders
    _style(title, Box(48, 24, 864, 66), 24, "tx2", "b")
    _style(body, Box(48, 96, 864, 412), 18, "tx1", "t")
    for shape, box in zip(feet, ((48, 512, 200, 18), (280, 512, 400, 18), (812, 512, 100, 18)), strict=True):
        shape.left, shape.top, shape.width, shape.height = map(Pt, box)
        shape.text_frame.margin_right = 0
        shape.element.xpath(".//a:defRPr")[0].set("sz", "1000")
    for layout in (cover, divider):
        layout.background.fill.solid()
        layout.background.fill.fore_color.theme_color = 15  # Text 2.
        _style(layout.placeholders[0], Box(80, 110, 800, 180), 44 if layout is cover else 36, "bg1", "b")
        _style(layout.placeholders[1], Box(80, 336, 800, 130), 20, "bg2", "t")
    for place in range(6):
        for layout in (cover, divider):
            _stripe(layout, place, Box(80 + 44 * place, 308, 38, 8), f"accent{place + 1}")
    _stripe(master, 0, Box(0, 0, 960, 8), "tx2")
    return file


def _style(shape: Any, box: Box, size: int, colour: str, anchor: str) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)
    frame, styles = shape.element.xpath("p:txBody/a:bodyPr | p:txBody/a:lstStyle")
    frame.attrib.update({"lIns": "0", "rIns": "0", "tIns": "0", "bIns": "0", "anchor": anchor})
    indent, bullet = ("", "") if colour == "tx1" else ('marL="0" indent="0"', "<a:buNone/>")
    styles[:] = [
        parse_xml(
            f'<a:lvl1pPr {nsdecls("a")} algn="l" {indent}>{bullet}'
            f'<a:defRPr sz="{size}00" b="{int(anchor == "b")}" cap="none">'
            f'<a:solidFill><a:schemeClr val="{colour}"/></a:solidFill></a:defRPr></a:lvl1pPr>'
        )
    ]


def _stripe(layout: Any, place: int, box: Box, colour: str) -> None:
    shape = layout.shapes._spTree.add_autoshape(100 + place, "Stripe", "rect", *map(Pt, box))
    shape.remove(shape.xpath("p:style")[0])
    shape.spPr.append(parse_xml(f'<a:solidFill {nsdecls("a")}><a:schemeClr val="{colour}"/></a:solidFill>'))
