"""The changes to a text that have a button, and what comes of a request."""

from enum import StrEnum
from typing import NamedTuple


class QuickChange(StrEnum):
    """The values are stored."""

    SHORTER = "shorter"
    CLEARER = "clearer"
    FORMAL = "formal"
    SPELLING = "spelling"


class Changed(NamedTuple):
    markdown: str
    model: str
    new_figures: tuple[str, ...]  # that neither the text nor the request had
    lost_figures: tuple[str, ...]
    is_whole: bool  # or else some parts stay as they were, since the model did not finish them
