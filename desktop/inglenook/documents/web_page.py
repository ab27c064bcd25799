"""A web page that a browser has saved."""

import re
from base64 import b64decode

from inglenook.common.phrases import Say
from inglenook.documents import text
from inglenook.documents.file import File, packed
from inglenook.documents.office.conversion import converted, too_large
from inglenook.documents.office.html import as_xhtml, parsed_html
from inglenook.documents.office.xml_parts import MAX_PART_BYTES, Element, replace_with_text
from inglenook.documents.reading import Reading, not_read

_BEGINS = re.compile(
    r"\ufeff?\s*(<\?xml[^>]*>\s*)?(<!--(?:(?!-->).)*-->\s*)*<(!doctype html|html|head|body)\b",
    re.I | re.S,
)
_AS_BOOK = {
    "mimetype": b"application/epub+zip",
    "META-INF/container.xml": b'<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
    b'<rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
    "a.opf": b'<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="a.xhtml" '
    b'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>',
}
_ICON_PIXELS = 64


def recognises(file: File) -> bool:
    """Under a name such as page.txt or page.php, it is its code that is wanted."""
    ending = file.name.rpartition(".")[2].lower()
    if ending not in ("doc", "xls"):  # web apps export pages under these
        return ending in ("html", "htm", "xhtml") and text.recognises(file)
    head = file.data[:4096]
    start = head.decode("utf-16" if head[1:2] in b"\xfe\xff" else "utf-8", errors="replace")
    return bool(_BEGINS.match(start))


def read(file: File) -> Reading:
    reading = Reading()
    reading.text = page_text(file, text.decoded(file.data, reading), reading)
    return reading if reading.text.strip() else text.read(file)  # all script: it is source code


def page_text(file: File, markup: str, reading: Reading) -> str:
    """anydoc reads HTML only as a book, so the page is made into one."""
    page = parsed_html(markup)
    title = " ".join((page.findtext("head/title") or "").split())
    for picture in list(page.iter("img")):
        replace_with_text(picture, _stand_in(picture.attrib, reading))
    for other in list(page.iter("svg", "iframe")):
        words = " ".join(each.text_content() for each in other.iter("text"))
        if words or other.tag == "iframe":
            reading.note(Say.DRAWING_UNREAD())
            replace_with_text(other, f" {not_read('drawing or embedded page', words[:2000])} ")
    _keep_numbers_apart(page)
    if len(xhtml := as_xhtml(page)) > MAX_PART_BYTES:
        raise too_large(file)
    body = converted(file, packed(_AS_BOOK | {"a.xhtml": xhtml}), "epub", reading)
    return f"# {title}\n\n{body}" if body and title not in body else body


def _keep_numbers_apart(page: Element) -> None:
    """A style can set two elements apart in more ways than are followed here."""
    for element in page.iter("span", "a", "label", "button"):
        after = element.getnext()
        following = element.tail or (after.text if after is not None and after.tag != "sup" else "")
        if (
            (element.text or "")[-1:].isdecimal()
            and not len(element)
            and (following or "")[:1].isdecimal()
        ):
            element.tail = f" {element.tail or ''}"


def _stand_in(picture: dict[str, str], reading: Reading) -> str:
    caption, width = picture.get("alt", ""), picture.get("width", "")
    if (width.isdecimal() and int(width) <= _ICON_PIXELS) or picture.get("alt") == "":
        return caption
    header, _, data = picture.get("src", "").partition(",")
    if header.startswith("data:image/") and header.endswith("base64") and "svg" not in header:
        return reading.add_picture(lambda: b64decode(data), caption)
    if not header.startswith("cid:"):  # those are parts of an e-mail
        reading.note(Say.PICTURES_NOT_FETCHED())
    return not_read("picture", caption)
