"""A language of long, marked words, in which any English stands out."""

import re

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from messages import messages

NAME = "bg"  # so that Qt's words and the months are not in Latin letters either
MARK = "ж"
_LETTERS = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "áƀçðéƒĝĥíĵķĺɱñóþɋŕšţúṽŵẋýžÁƁÇÐÉƑĜĤÍĴĶĹṀÑÓÞɊŔŠŢÚṼŴẊÝŽ",
)
_KEPT = re.compile(r"(\{\w+(?::[^{}]+)?\}|%(?:\(\w+\))?[sr]|\(\*[^)]*\))")


def made_up(text):
    """About a third longer, as German is."""

    def longer(word):
        return word[0].translate(_LETTERS) + MARK * (1 + len(word[0]) // 6)

    parts = _KEPT.split(text)
    parts[::2] = (re.sub("[A-Za-z]+", longer, each) for each in parts[::2])
    return "".join(parts)


def write_catalogue(folder):
    catalogue = Catalog(NAME, fuzzy=False)
    for text, plural, context, _ in messages():
        words = (made_up(text), made_up(plural)) if plural else made_up(text)
        catalogue.add((text, plural) if plural else text, words, context=context or None)
    folder.mkdir(parents=True)
    with (folder / f"{NAME}.po").open("wb") as file:
        write_po(file, catalogue)
