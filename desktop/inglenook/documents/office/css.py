"""The few rules of a style sheet that change what a page's text means."""

import re
from collections import defaultdict
from collections.abc import Iterator

from inglenook.documents import notation
from inglenook.documents.office.xml_parts import Element

_HIDDEN = ""
_LOOKS = {
    _HIDDEN: re.compile(r"display\s*:\s*none"),
    notation.RAISED: re.compile(r"vertical-align\s*:\s*super"),
    notation.LOWERED: re.compile(r"vertical-align\s*:\s*sub"),
    notation.STRUCK: re.compile(r"text-decoration[^;]*line-through"),
}
_SHOWS = re.compile(r"display\s*:\s*+(?!none)")
_CLASS = re.compile(r"\.([\w-]+)")
_ONLY_CLASSES = re.compile(r"(?:[\s>]*+\w*+(?:\.[\w-]++)++)++\s*")


class StyleSheet:
    """Only rules by class that always hold, unlike those for print or for a small screen."""

    def __init__(self, css: str) -> None:
        self._rules: dict[str, list[tuple[set[str], str]]] = defaultdict(list)  # by the last class
        self._ever_shown: set[str] = set()
        for selectors, looks, depth in _rules_in(css):
            if _SHOWS.search(looks):
                self._ever_shown.update(_CLASS.findall(selectors))
            forms = [form for form, look in _LOOKS.items() if depth == 1 and look.search(looks)]
            for selector in filter(_ONLY_CLASSES.fullmatch, selectors.split(",") if forms else ()):
                *others, last = _CLASS.findall(selector)
                self._rules[last].append((set(others), forms[0]))

    def form_of(self, element: Element, otherwise: str) -> str:
        """What its text is to be put into. Empty if it is hidden."""
        own, names = element.get("style", ""), element.get("class", "").split()
        if forms := [form for form, look in _LOOKS.items() if own and look.search(own)]:
            return forms[0]
        may_show = bool(_SHOWS.search(own)) or not self._ever_shown.isdisjoint(names)
        for others, form in (rule for name in names for rule in self._rules.get(name, ())):
            around = (
                n
                for each in (element, *element.iterancestors())
                for n in each.get("class", "").split()
            )
            if (form or not may_show) and others <= set(around):
                return form
        return otherwise


def _rules_in(css: str) -> Iterator[tuple[str, str, int]]:
    depth, pieces = 0, re.split(r"([{}])", re.sub(r"(?s)/\*.*?(\*/|\Z)", "", css))
    for before, brace, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        depth = max(depth + (1 if brace == "{" else -1), 0)
        if brace == "{":
            yield before, after, depth
