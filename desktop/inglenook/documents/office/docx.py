"""Word's DOCX."""

from collections.abc import Mapping, Set
from copy import copy

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office import drawn_text, huge_docx, symbols
from inglenook.documents.office import xml_parts as xml
from inglenook.documents.office.conversion import converted
from inglenook.documents.office.xml_parts import Element, attribute, name_of
from inglenook.documents.reading import Reading

_POSITIONS = {"superscript": notation.RAISED, "subscript": notation.LOWERED}
_OFF = ("0", "false", "off")
_CHANGES = {"ins": "inserted", "del": "deleted", "moveFrom": "moved away", "moveTo": "moved here"}
_Looks = Mapping[str, str]


def recognises(file: File) -> bool:
    return any(path.startswith("word/document") for path in file.parts)


def read(file: File) -> Reading:
    main, reading = xml.main_part(file, "word/document.xml"), Reading()
    if file.parts[main] > xml.MAX_PART_BYTES:
        return huge_docx.read(
            file, [main, *xml.related_of_kind(file, main, "footnotes", "endnotes")]
        )

    def parts(*kinds: str) -> dict[str, Element]:
        return {path: xml.parsed(file, path) for path in xml.related_of_kind(file, main, *kinds)}

    styles = {attribute(s, "styleId"): s for root in parts("styles").values() for s in root}
    texts = {main: xml.parsed(file, main)} | parts("footnotes", "endnotes")
    headers, footers, remarks = parts("header"), parts("footer"), parts("comments")
    levels = {
        attribute(level.find("{*}pStyle"), "val")
        for root in parts("numbering").values()
        for level in root.iter("{*}lvl")
    }
    for root in (texts | headers | footers | remarks).values():
        _mark_runs(root, styles, reading)
        _mark_changes(root)
        _number_by_styles(root, styles, levels)
    comments = {
        attribute(each, "id"): notation.comment(_words(each), attribute(each, "author"))
        for root in remarks.values()
        for each in root
    }
    for root in texts.values():
        for mark in list(root.iter("{*}commentReference")):
            mark.getparent().addnext(_run(mark, comments.pop(attribute(mark, "id"), "")))
    changed = {path: xml.as_bytes(root) for path, root in texts.items()}
    data = file.repacked(changed | drawn_text.charts_and_diagrams(file))
    blocks = [
        *notation.labelled("Header", map(_words, headers.values())),
        converted(file, data, "docx", reading),
        *notation.labelled("Footer", map(_words, footers.values())),
        *map(str.strip, comments.values()),
    ]
    reading.text = notation.finished("\n\n".join(blocks))
    return reading


def _mark_runs(root: Element, styles: Mapping[str, Element], reading: Reading) -> None:
    inherited = {key: _inherited(styles, key) for key in styles}
    for run in list(root.iter(xml.beside(root, "r").tag)):
        own = _looks(run)
        paragraph = attribute(run.find("../{*}pPr/{*}pStyle"), "val")
        looks = {**inherited.get(paragraph, {}), **inherited.get(own.get("rStyle", ""), {}), **own}
        if looks.get("vanish", "0") not in _OFF:
            reading.note(Say.HIDDEN_TEXT())
            run.getparent().remove(run)
            continue
        for symbol in run.findall("{*}sym"):
            letter = symbols.letter(attribute(symbol, "font"), int(attribute(symbol, "char"), 16))
            run.replace(symbol, xml.beside(run, "t", letter))
        for hyphen in run.findall("{*}noBreakHyphen"):
            run.replace(hyphen, xml.beside(run, "t", "-"))
        for text in run.iterchildren("{*}t", "{*}delText"):
            words = symbols.letters(looks.get("rFonts", ""), text.text or "")
            text.text = _position(looks, words, run).format(words)
        if (field := run.find("{*}fldChar/{*}ffData")) is not None:
            run.addprevious(_run(run, _filled_in(field)))


def _position(looks: _Looks, words: str, run: Element) -> str:
    """Text can also be moved by half-points. Converters do that to whole lines, meaning nothing."""
    moved, before = looks.get("position", "0"), run.getprevious()
    is_alone = (
        before is not None and name_of(before) == "r" and _looks(before).get("position") != moved
    )
    if is_alone and len(words) <= 8 and moved.lstrip("-").isdecimal() and abs(int(moved)) >= 2:
        return notation.RAISED if int(moved) > 0 else notation.LOWERED
    return _POSITIONS.get(looks.get("vertAlign", ""), "{}")


def _filled_in(field: Element) -> str:
    """A tick box or a list of Word's older forms."""
    if (box := field.find("{*}checkBox")) is not None:
        states = [*box.findall("{*}checked"), *box.findall("{*}default")]
        return " ☑ " if states and attribute(states[0], "val") not in _OFF else " ☐ "
    entries = field.findall("{*}ddList/{*}listEntry")
    chosen = int(attribute(field.find("{*}ddList/{*}result"), "val") or 0)
    return "".join(f"[{attribute(each, 'val')}]" for each in entries[chosen : chosen + 1])


def _looks(element: Element) -> _Looks:
    return {
        name_of(each): attribute(each, "val") or attribute(each, "ascii")
        for each in element.iterfind("{*}rPr/*")
    }


def _chain(styles: Mapping[str, Element], key: str) -> list[str]:
    """A style, and those that it is based on."""
    chain: list[str] = []
    while key in styles and key not in chain:
        chain.append(key)
        key = attribute(styles[key].find("{*}basedOn"), "val")
    return chain


def _inherited(styles: Mapping[str, Element], key: str) -> _Looks:
    chain = reversed(_chain(styles, key))
    return {name: value for each in chain for name, value in _looks(styles[each]).items()}


def _number_by_styles(root: Element, styles: Mapping[str, Element], listed: Set[str]) -> None:
    """anydoc finds a style's level only if the list names that style in turn, as in `listed`."""
    numbering = {}
    for key in styles:
        given: dict[str, Element] = {}
        for each in _chain(styles, key):
            if each in listed and "ilvl" not in given and styles[each].find(".//{*}ilvl") is None:
                break
            given = {name_of(e): e for e in styles[each].iterfind("{*}pPr/{*}numPr/*")} | given
        if "ilvl" in given and "numId" in given:
            numbering[key] = given
    for style in root.findall(".//{*}p/{*}pPr/{*}pStyle"):
        if given := numbering.get(attribute(style, "val"), {}):
            if (own := style.getparent().find("{*}numPr")) is None:
                style.addnext(own := xml.beside(style, "numPr"))
            own.extend([copy(e) for name, e in given.items() if own.find(f"{{*}}{name}") is None])


def _mark_changes(root: Element) -> None:
    """anydoc would show tracked changes as if they had been accepted."""
    word_run = xml.beside(root, "r").tag
    for change in list(root.iter(*(f"{{*}}{name}" for name in _CHANGES))):
        if not (_words(change).strip() and change.find(word_run) is not None):
            continue
        for text in change.iter("{*}delText"):
            text.tag = xml.beside(text, "t").tag
        for each in [_run(change, f"[{_CHANGES[name_of(change)]}: "), *change, _run(change, "]")]:
            change.addprevious(each)
        change.getparent().remove(change)
    for row in root.iterfind(".//{*}trPr/{*}del"):  # its text is marked, and so can stay
        row.tag = xml.beside(row, "cantSplit").tag


def _run(near: Element, words: str) -> Element:
    run, text = xml.beside(near, "r"), xml.beside(near, "t", words)
    text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    run.append(text)
    return run


def _words(element: Element) -> str:
    for spare in element.findall(".//{*}Fallback"):  # of a text box, for older versions of Word
        spare.clear()
    found = element.iter("{*}t", "{*}delText", "{*}p", "{*}tab", "{*}br")
    return "".join(each.text or "" if name_of(each) in ("t", "delText") else " " for each in found)
