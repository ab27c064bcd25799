"""Save as Word, PDF or Markdown, for one answer or one text."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from inglenook.common.translation import tr
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.widgets.menus import add_item

if TYPE_CHECKING:
    from inglenook.transfer.chat_page import ChatPage

_LABELS = {".docx": tr("Save as Word…"), ".pdf": tr("Save as PDF…"), ".md": tr("Save as Markdown…")}


def add_save_items(
    menu: QMenu,
    window: QWidget,
    client: EngineClient,
    name: str,
    get_page: Callable[[], Awaitable["ChatPage"]],
) -> None:
    def pick(ending: str) -> None:
        from inglenook.transfer.markdown import plain_name
        from inglenook.ui.export.exporting import save_page
        from inglenook.ui.widgets.files import pick_new

        # A copy must not be offered its original's name.
        stem, _, own = name.rpartition(".")
        is_file = stem and own.isalnum() and own.isascii()
        offered = plain_name(tr("{stem} (edited)", stem=stem) if is_file else name) + ending
        pick_new(window, tr("Save"), offered, partial(save_page, client, get_page, ending))

    for ending, label in _LABELS.items():
        add_item(menu, label, partial(pick, ending))
