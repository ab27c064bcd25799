"""Pictures of print, and scans made of them."""

import io
import sys

from PIL import Image, ImageDraw, ImageFont

LEASE = (
    "The tenant shall pay a yearly rent of 1,540.00 pounds.",
    "Either party may end the lease with two months of notice.",
    "Repairs to the boiler are the duty of the landlord.",
)
RUSSIAN = (
    "Арендатор обязан внести годовую плату в размере 1540 рублей.",
    "Каждая из сторон может расторгнуть договор за два месяца.",
)


def printed(
    lines,
    size=24,
    width=900,
):
    """A line's tabs go to columns."""
    picture = Image.new("RGB", (width, 60 + len(lines) * size * 3 // 2), "white")
    pen, letters = ImageDraw.Draw(picture), _font(size)
    for number, line in enumerate(lines):
        for column, cell in enumerate(line.split("\t")):
            pen.text(
                (30 + column * width // 3, 30 + number * size * 3 // 2), cell, "black", letters
            )
    return picture


def _font(size):
    """Pillow's own has only Latin letters, but Windows has no other that is the same everywhere."""
    is_linux = sys.platform == "linux"
    return ImageFont.truetype("DejaVuSans.ttf", size) if is_linux else ImageFont.load_default(size)


def saved(*pictures, kind="PNG"):
    output = io.BytesIO()
    more = {"save_all": True, "append_images": pictures[1:]} if pictures[1:] else {}
    pictures[0].save(output, kind, resolution=288, **more)
    return output.getvalue()


def scan(*pages):
    return saved(*map(printed, pages), kind="PDF")
