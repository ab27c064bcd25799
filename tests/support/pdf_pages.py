"""Pages of a PDF that are set out by hand, and the tables that are read from them."""

import math

from inglenook.documents.pages import pages_of
from tests.support.documents import words

_FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "C": "Courier"}
_TALL = (
    "/T << /Type /Font /Subtype /TrueType /BaseFont /Tall /Encoding /WinAnsiEncoding "
    "/FontDescriptor << /FontName /Tall /Flags 32 /Ascent 2000 /Descent -500 "
    "/FontBBox [0 -500 1000 2000] >> >>"
)


def text(x, y, written, font="F", size=10, angle=0):
    """Fonts: F is plain, B bold, C a typewriter's, and T far taller than its letters."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    place = f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x} {y}"
    return f"BT /{font} {size} Tf {place} Tm <{written.encode('cp1252').hex()}> Tj ET "


def row(y, xs, cells, font="F"):
    return "".join(text(x, y, cell, font) for x, cell in zip(xs, cells, strict=False) if cell)


def rows(top, xs, lines, step=14, font="F"):
    return "".join(row(top - step * n, xs, cells, font) for n, cells in enumerate(lines))


def line(x, y, to_x, to_y):
    return f"0.5 w {x} {y} m {to_x} {to_y} l S "


def grid(xs, ys):
    across = (line(xs[0], y, xs[-1], y) for y in ys)
    return "".join([*across, *(line(x, ys[0], x, ys[-1]) for x in xs)])


def read(*contents):
    """The text of each page."""
    fonts = _TALL + "".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in _FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(contents)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(contents)} >>",
    ]
    for content in contents:
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects)} 0 R "
            f"/Resources << /Font << {fonts} >> >> >>"
        )
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, start=1))
    data = f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()
    return list(pages_of(words(data)).values())


def tables(page):
    """Each as its rows, with a semicolon between cells."""
    blocks = (block.splitlines() for block in page.split("\n\n") if block.startswith("|"))
    return [
        [
            each[2:-2].replace(" | ", ";")
            for each in lines
            if each[0] == "|" and "| --- |" not in each
        ]
        for lines in blocks
    ]


def table(content):
    (only,) = tables(*read(content))
    return only
