"""The styles of an OpenDocument file that change what its text means."""

from inglenook.documents import notation
from inglenook.documents.office.xml_parts import Element, attribute, name_of

HIDDEN = ""
_NOT_TEXT = (
    "annotation",
    "change-info",
    "creator",
    "date",
    "date-string",
    "creator-initials",
    "frame",
)
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}


class Styles:
    def __init__(self, *roots: Element) -> None:
        self._own: dict[str, str] = {}
        self.fonts: dict[str, str] = {}
        self._parents: dict[str, str] = {}
        for root in roots:
            for style in root.iterfind("*/{*}style"):
                self.add(style)

    def add(self, style: Element) -> None:
        name = attribute(style, "name")
        self._parents[name] = attribute(style, "parent-style-name")
        self._own.pop(name, None)
        for looks in style:
            if font := attribute(looks, "font-name") or attribute(looks, "font-family"):
                self.fonts[name] = font.strip("'")
            shift = attribute(looks, "text-position").partition(" ")[0]
            if attribute(looks, "display") in ("none", "false"):
                self._own[name] = HIDDEN
            elif shift.rstrip("%") not in ("", "0"):
                is_low = shift.startswith(("sub", "-"))
                self._own[name] = notation.LOWERED if is_low else notation.RAISED
            elif {attribute(looks, f"text-line-through-{k}") for k in ("style", "type")} - {
                "",
                "none",
            }:
                self._own[name] = notation.STRUCK

    def form_of(self, element: Element) -> str:
        """What its text is to be put into."""
        name = attribute(element, "style-name")
        for _ in range(20):
            if not name or name in self._own:
                break
            name = self._parents.get(name, "")
        return self._own.get(name, "{}")


def words_in(element: Element, styles: Styles) -> str:
    written = [element.text or ""]
    for child in element:
        name = name_of(child)
        if name not in _NOT_TEXT:
            words = _SPACES.get(name) or styles.form_of(child).format(words_in(child, styles))
            written.append(words + "\n" * (name in ("p", "h")))
        written.append(child.tail or "")
    return "".join(written)
