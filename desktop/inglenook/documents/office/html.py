"""HTML as a browser would show it, made into the XHTML that anydoc reads."""

import re
from collections.abc import Iterable
from typing import Any

from inglenook.documents import notation
from inglenook.documents.office.css import StyleSheet
from inglenook.documents.office.xml_parts import Element, as_bytes, replace_with_text

_UNSEEN = ("script", "style", "template", "noscript", "head", "svg", "iframe", "rp")
_IN_THE_HEAD = ("title", "meta", "link", "base", "script", "style", "noscript", "template")
_TAGS = {"sup": notation.RAISED, "sub": notation.LOWERED, "rt": "({})"}
_BLOCKS = ("p", "table", "ul", "ol", "pre", "blockquote", "div", *(f"h{n}" for n in range(1, 7)))
# anydoc runs these together.
_AS_DIVISIONS = re.compile(
    "d[ltd]|main|section|article|aside|nav|header|footer|form|fieldset|legend|address|center|details|summary|figure|figcaption"
)
_KEPT_ATTRIBUTES = re.compile("class|src|alt|(col|row)span|start|value|type|reversed|open|close")


def parsed_html(markup: str) -> Element:
    from lxml import etree, html

    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        page = html.document_fromstring(markup.encode(errors="replace"), parser)
    except etree.ParserError:  # it is empty
        page = html.Element("html")
    if (body := page.find("body")) is None:
        page.append(body := html.Element("body"))
    # With no <body> tag, the parser leaves newer elements such as <main> in the head.
    if strays := [each for each in page.iterfind("head/*") if each.tag not in _IN_THE_HEAD]:
        strays[-1].tail, body.text = body.text, None
        body[:0] = strays
    return page


def as_xhtml(page: Element, style_sheets: Iterable[str] = ()) -> bytes:
    """Changes `page`, which may have been parsed as HTML or as XML."""
    for element in page.iter("*"):
        element.tag = re.sub(r"[^a-z0-9]|^(?=\d)", "_", re.split("[}]", element.tag)[-1].lower())
    css = "\n".join([*style_sheets, *(each.text or "" for each in page.iter("style"))])
    sheet = StyleSheet(css)
    forms = [
        (each, sheet.form_of(each, _TAGS.get(each.tag, "{}"))) for each in page.iterdescendants("*")
    ]
    for element, form in forms:
        is_unseen = element.tag in _UNSEEN or element.get("hidden") is not None or not form
        if is_unseen and element.tag != "body":
            replace_with_text(element, "")
        elif element.tag in ("input", "select"):
            replace_with_text(element, _filled_in(element))
        else:
            _tidy(element, form or "{}")
    for division in page.iter("div"):
        if next(division.iterdescendants(*_BLOCKS), None) is None:
            division.tag = "p"
    page.attrib.clear()
    return as_bytes(page)


def _tidy(element: Any, form: str) -> None:
    for name in [name for name in element.attrib if not _KEPT_ATTRIBUTES.fullmatch(name)]:
        element.attrib.pop(name, None)
    if _AS_DIVISIONS.fullmatch(element.tag):
        element.tag = "div"
    elif element.tag == "table" and (inner := element.findall(".//table")):
        are_small = all(len(each.findall(".//td")) <= 1 for each in inner)
        for table in inner if are_small else [element]:  # it only lays something out
            for part in [table, *table.xpath("*|*/tr|tr/*|*/tr/*")]:
                part.tag = "div"
    if element.tag == "div":
        element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    if form != "{}" and not any(child.tag in _BLOCKS for child in element):
        before, _, after = form.partition("{}")
        element.text = before + (element.text or "")
        element.append(end := element.makeelement("span"))
        end.text = after


def _filled_in(field: Element) -> str:
    if field.tag == "select":
        return (
            f"[{', '.join(o.text or '' for o in field.iter('option') if 'selected' in o.attrib)}]"
        )
    if (kind := field.get("type", "")) in ("checkbox", "radio"):
        return "☑" if "checked" in field.attrib else "☐"
    is_shown = kind not in ("hidden", "password") and field.get("value")
    return f"[{field.get('value')}]" if is_shown else ""
