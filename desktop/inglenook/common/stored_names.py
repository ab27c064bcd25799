"""Names that are stored, and told to models, in English, as a person is shown them."""

import re

from inglenook.common.translation import joined_words, tr

UNTITLED = "Untitled chat"  # once the question that named it has been deleted
BRANCH = "Branch of "
PASTED_TEXT = "Pasted text"  # how the name of such an attachment begins
NOT_READ = " (not read)"  # ends the name of what stands in for such a file. Its text says why
FILE_TABLE = "file table.csv"  # a table from many files, as its answer's attachment, for queries
_PLACE = re.compile(
    r"(p\.|page|slide|line|picture|picture on p\.) (\d+)|(pages|slides) (\d+) to (\d+)"
    r"|(sheet):? (.+)|(all of it)"
)


def shown_title(title: str) -> str:
    if title.startswith(BRANCH):
        return tr("Branch of {title}", title=title.removeprefix(BRANCH))
    return tr("Untitled chat") if title == UNTITLED else title


def shown_name(name: str) -> str:
    if name.endswith(NOT_READ):
        return tr("{name} (not read)", name=name.removesuffix(NOT_READ))
    if name == FILE_TABLE:
        return tr("Table of your files")
    document, _, picture = name.rpartition(", ")
    if document and picture.startswith("picture "):  # taken out of that
        return joined_words("{name}, {place}", name=document, place=shown_place(picture))
    stamp = name.removeprefix(f"{PASTED_TEXT} at ")
    return name if stamp == name else tr("Pasted text at {stamp}", stamp=stamp)


def shown_place(place: str) -> str:
    """In a file, such as “p. 3”."""
    found = _PLACE.fullmatch(place)
    match list(filter(None, found.groups())) if found else []:
        case ["p.", number]:
            return tr("p. {number}", number=number)
        case ["page", number]:
            return tr("page {number}", number=number)
        case ["slide", number]:
            return tr("slide {number}", number=number)
        case ["line", number]:
            return tr("line {number}", number=number)
        case ["picture", number]:
            return tr("picture {number}", number=number)
        case ["picture on p.", number]:
            return tr("picture on p. {number}", number=number)
        case ["pages", first, last]:
            return tr("pages {first} to {last}", first=first, last=last)
        case ["slides", first, last]:
            return tr("slides {first} to {last}", first=first, last=last)
        case ["sheet", name]:
            return tr("sheet: {name}", name=name) if ":" in place else tr("sheet {name}", name=name)
        case ["all of it"]:
            return tr("all of it")
    return place


def shown_source(title: str) -> str:
    """A file's name, and perhaps a place in it."""
    name, _, place = title.rpartition(", ")
    if not (name and _PLACE.fullmatch(place)):
        return shown_name(title)
    return joined_words("{name}, {place}", name=shown_name(name), place=shown_place(place))
