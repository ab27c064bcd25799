"""The guide, in the user's language. Each of its lines is a message, in catalogues of its own."""

import gettext
import re

from inglenook.common.catalogues import available, current, load
from inglenook.common.paths import GUIDE

FOLDER = "guide"  # beside the other catalogues, so that a launch does not read these
_PICTURE, _LINK_IN_THE_MANUAL = r"!\[.*?\]\(.*?\)", r"\[([^\]]*)\]\((?!http)[^)]*\)"
_WRAPPED = r"(?<=\S)\n *(?=[^\s|#`-]|`[^`])"  # an answer keeps its line breaks, and a page does not


def english_lines() -> list[str]:
    """Headings, paragraphs and the rows of tables, and the lines between them."""
    text = re.sub(_PICTURE, "", GUIDE.read_text("utf-8"))
    return re.sub(_WRAPPED, " ", re.sub(_LINK_IN_THE_MANUAL, r"\1", text)).splitlines()


def translated_guide() -> str:
    """It blocks."""
    source = available(FOLDER).get(current().name)
    catalogue = load(source) if source else gettext.NullTranslations()
    return "\n".join(line and catalogue.gettext(line) for line in english_lines())
