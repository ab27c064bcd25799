"""TeX as a picture."""

import math
import re
from html import escape
from unicodedata import east_asian_width
from xml.etree import ElementTree

import ziamath

from inglenook.markdown.pieces import Drawing

_SIZE = 16
_AXIS = 2  # Qt puts the middle of an inline image this far above the baseline
_ROW_GAP = re.compile(r"(?<=\\\\)\[-?[\d.]+ ?[a-z]{2}\]")
_WRAPPER = re.compile(r"\\(?:begin|end)\{equation\*?\}|\\(?:nonumber|notag)\b|\\label\{[^{}]*\}")
_STACKED = re.compile(r"(\\(?:begin|end))\{(?:gather(?:ed)?|multline)\*?\}")
_SQUARE = "\N{BLACK LARGE SQUARE}"


def draw_formula(tex: str, *, display: bool) -> Drawing | None:
    ziamath.config.svg2 = False  # Qt reads SVG Tiny
    tex = _STACKED.sub(r"\1{matrix}", _WRAPPER.sub("", _ROW_GAP.sub("", " ".join(tex.split()))))
    tex = re.sub(r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}", tex).replace("{align}", "{align*}")
    try:
        mathml = ElementTree.fromstring(ziamath.zmath.tex2mml(tex, inline=not display))
        # An unknown command comes through as its own name.
        if any(re.match(r"\\[a-zA-Z]", node.text or "") for node in mathml.iter()):
            return None
        foreign = _take_foreign_text(mathml)
        svg = ziamath.Math(ElementTree.tostring(mathml, "unicode"), size=_SIZE).svg()
        svg = _put_back(foreign, svg)
        box = re.search(r'width="[^"]*" height="[^"]*" viewBox="([^"]*)"', svg)
        assert box
        left, top, width, height = map(float, box[1].split())
    except Exception:  # noqa: BLE001  (bad TeX raises anything at all)
        return None
    if not (0 < width < 4000 and 0 < height < 2000):
        return None
    if not display:
        reach = max(-_AXIS - top, top + height + _AXIS)
        top, height = -_AXIS - reach, 2 * reach
    svg = svg.replace(box[0], f'viewBox="{left} {top} {width} {height}" fill="currentColor"')
    return Drawing(svg.replace('"black"', '"currentColor"'), width, height)


def _take_foreign_text(mathml: ElementTree.Element) -> list[str]:
    """Squares hold the place of what the maths font lacks, each run in a colour of its own."""
    font, taken = ziamath.zmath.loadedfonts["default"], list[str]()
    for node in mathml.iter():
        text = (node.text or "").replace("\xa0", " ")
        if not all(each.isascii() or font.glyphindex(each) for each in text):
            ems = sum(1 if east_asian_width(each) in "WF" else 0.55 for each in text)
            taken.append(text)
            node.text = _SQUARE * math.ceil(ems)
            node.set("mathcolor", f"#0000{len(taken):02x}")
    return taken


def _put_back(foreign: list[str], svg: str) -> str:
    """As text, for which Qt finds a font."""
    for number, text in enumerate(foreign, start=1):
        squares = re.compile(rf'<path d="([^"]*)" fill="#0000{number:02x}" />')
        places = [float(n) for d in squares.findall(svg) for n in re.findall(r"-?[\d.]+", d)]
        xs, ys = places[::2], places[1::2]
        size, middle = max(ys) - min(ys), (min(xs) + max(xs)) / 2
        place = f'x="{middle:.2f}" y="{max(ys) - size * 0.12:.2f}" font-size="{size:.2f}"'
        written = f'<text {place} text-anchor="middle">{escape(text)}</text>'
        svg = squares.sub("", svg).replace("</svg>", f"{written}</svg>")
    return svg
