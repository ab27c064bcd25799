"""Mermaid as a picture."""

import colorsys
import re
import subprocess
import sys
from xml.etree import ElementTree

from inglenook.markdown.pieces import Drawing
from inglenook.media import diagram_program
from inglenook.system.win32 import NO_CONSOLE

MAX_LENGTH, MAX_SECONDS = 10_000, 10
_LONGEST_SIDE = 3000
_HSL = re.compile(r'(?<==)"hsl\((-?\d+\.?\d*), (\d+\.?\d*)%, (\d+\.?\d*)%\)"')
_SLICES = "F0A882 8FBFE0 9CCFA8 F2D27C C3A6DC 8ED0CB E89CAE C2C77D B5BDEB D9B79B BFC5CA E0B8DC"
_SHAPES = {
    *("svg", "g", "defs", "marker", "text", "tspan"),
    *("rect", "circle", "ellipse", "line", "path", "polygon", "polyline"),
}


def draw_diagram(source: str) -> Drawing | None:
    """None for what cannot be drawn. It blocks."""
    if len(source) > MAX_LENGTH:
        return None
    is_bundle = getattr(sys, "frozen", False)  # it has no Python, so it draws for itself
    arguments = [diagram_program.FLAG] if is_bundle else ["-I", diagram_program.__file__]
    try:
        done = subprocess.run(
            [sys.executable, *arguments],
            input=source.encode(errors="replace"),
            capture_output=True,
            timeout=MAX_SECONDS,
            check=True,
            creationflags=NO_CONSOLE,
        )
        svg = ElementTree.fromstring(done.stdout)
        width, height = map(float, svg.attrib["viewBox"].split()[2:])
        _simplify(svg, width)
    except (OSError, subprocess.SubprocessError, ElementTree.ParseError, KeyError, ValueError):
        return None
    if not 0 < min(width, height) <= max(width, height) <= _LONGEST_SIDE:
        return None
    if source.lstrip().startswith("pie"):
        _colour_slices(svg)
    svg.attrib = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": svg.attrib["viewBox"]}
    drawn = _HSL.sub(_as_hex, ElementTree.tostring(svg, "unicode"))  # which Qt would paint black
    drawn = drawn.replace('="black"', '="#000000"').replace('="white"', '="#ffffff"')
    drawn = re.sub(r'="#(\w)(\w)(\w)"', r'="#\1\1\2\2\3\3"', drawn)  # one form, for the dark look
    return Drawing(drawn, width, height, has_colours=True)


def for_dark(svg: str) -> str:
    """The same hues, with light and dark swapped."""

    def swapped(colour: re.Match[str]) -> str:
        hue, light, saturation = colorsys.rgb_to_hls(*(n / 255 for n in bytes.fromhex(colour[1])))
        return _hex_of(hue, 0.95 - 0.8 * light, saturation / 3)

    return re.sub(r'"#([0-9A-Fa-f]{6})"', swapped, svg)


def _colour_slices(pie: ElementTree.Element) -> None:
    """The library's own are shades of grey. The legend's squares have the same fills."""
    greys = dict.fromkeys(path.get("fill", "none") for path in pie.iter("path"))
    greys.pop("none", None)
    colours = dict(zip(greys, _SLICES.split(), strict=False))
    for shape in (*pie.iter("path"), *pie.iter("rect")):
        if colour := colours.get(shape.get("fill", "")):
            shape.set("fill", f"#{colour}")


def _as_hex(hsl: re.Match[str]) -> str:
    hue, saturation, light = float(hsl[1]) / 360, float(hsl[2]) / 100, float(hsl[3]) / 100
    return _hex_of(hue, min(light, 1), min(saturation, 1))


def _hex_of(hue: float, light: float, saturation: float) -> str:
    return f'"#{bytes(round(n * 255) for n in colorsys.hls_to_rgb(hue, light, saturation)).hex()}"'


def _simplify(node: ElementTree.Element, width: float) -> None:
    """Keeps only shapes, so that nothing is fetched, and puts each line of text by itself."""
    node.tag, children = node.tag.rpartition("}")[2], []
    if node.attrib.pop("dominant-baseline", "") in ("middle", "central"):  # which Qt ignores
        node.set("y", str(float(node.get("y", 0)) + float(node.get("font-size", 14)) * 0.35))
    for child in node:
        _simplify(child, width)
        is_ground = child.tag == "rect" and abs(float(child.get("width", 0)) - width) < 1
        if child.tag == "text" and len(child):
            y = float(child.get("y", 0))
            for line in child:  # Qt would run them together
                y += float(line.get("dy", 0))
                children.append(text := ElementTree.Element("text", child.attrib | line.attrib))
                text.set("y", str(y))
                text.attrib.pop("dy", None)
                text.text = "".join(line.itertext())
        elif child.tag in _SHAPES and not (is_ground and node.tag == "svg" and not children):
            children.append(child)
    node[:] = children
