"""Choosing the view for a file, and putting it in the side pane."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from inglenook.common.stored_names import shown_name, shown_place
from inglenook.common.translation import capitalised, tr
from inglenook.documents.pages import NO_TEXT
from inglenook.documents.reading import Layout
from inglenook.store.records import Attachment
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.look import theme
from inglenook.ui.side_pane.grid import GridView
from inglenook.ui.side_pane.pages import PagesView
from inglenook.ui.side_pane.pane import SidePane
from inglenook.ui.side_pane.recording import RecordingView
from inglenook.ui.side_pane.text import FormattedView, PlainView
from inglenook.ui.side_pane.view import View
from inglenook.ui.sound.player import Player
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.menus import MenuButton, add_item

_MOST_CAVEATS, _MOST_PICTURES, _MOST_OF_A_DESCRIPTION = 4, 200, 300


@dataclass(frozen=True, slots=True)
class Opener:
    pane: SidePane
    client: EngineClient
    thread_id: str
    file: Attachment
    attach: Callable[[Attachment], None] | None  # to the next message, if that can take a file

    async def document(self, text: str, edit: Callable[[], None]) -> None:
        pane, name = self.pane, self.file.name
        about = await self.client.call(ENGINE.attachments.about, self.thread_id, self.file)
        pane.empty()
        view: View
        if about.layout is Layout.PAGES:
            view = self._pages(text, is_picture=False)
        elif about.layout in (Layout.SHEETS, Layout.CSV):
            view = GridView(text, pane.tasks, is_csv=about.layout is Layout.CSV)
        elif about.layout is Layout.MARKDOWN:
            view = FormattedView(text, pane.tasks, self.client.typesetter)
        else:
            view = PlainView(text, name, is_prose=name.lower().endswith(".txt"))
        tools = list[QWidget]()
        if about.layout in (Layout.PLAIN, Layout.MARKDOWN) and not text.startswith("[slide"):
            label = tr("Edit a copy")
            tools.append(Button(label, "edit", label, edit, size=theme.SMALL))
        if about.pictures and self.attach:
            fill, tip = partial(self._fill_pictures, about.pictures), tr("For a model that can see")
            tools.append(MenuButton(fill, tr("Attach a picture"), tip=tip, size=theme.SMALL))
        caveats = "\n".join(about.caveats[:_MOST_CAVEATS])
        pane.show_view(name, view, caveats, tools, exact=about.layout is not Layout.PLAIN)

    async def picture(self, text: str, *, is_attached: bool) -> None:
        pane, file = self.pane, self.file
        words = await self.client.call(ENGINE.attachments.description, self.thread_id, file)
        pane.empty()
        view, tools = self._pages(text, is_picture=True), list[QWidget]()
        view.part_wanted.connect(partial(self._attach_made, ENGINE.attachments.add_part_of))
        view.pick.setEnabled(self.attach is not None)
        if self.attach and not is_attached:
            tip, again = tr("Attach it to your next message"), partial(self.attach, file)
            tools.append(Button(tr("Attach again"), tip=tip, on_click=again, size=theme.SMALL))
        shown = words[:_MOST_OF_A_DESCRIPTION] + "…" * (len(words) > _MOST_OF_A_DESCRIPTION)
        pane.show_view(shown_name(file.name), view, shown, tools, exact=text not in ("", NO_TEXT))

    def recording(
        self, player: Player, play: Callable[[float, int], Awaitable[None]]
    ) -> RecordingView:
        self.pane.empty()
        view = RecordingView(self.client, self.pane.tasks, self.thread_id, self.file, player, play)
        self.pane.show_view(self.file.name, view, exact=False)
        return view

    def _pages(self, text: str, *, is_picture: bool) -> PagesView:
        draw = partial(self.client.call, ENGINE.attachments.page, self.thread_id, self.file)
        words = partial(self.client.call, ENGINE.attachments.words_on, self.thread_id, self.file)
        return PagesView(text, self.pane.tasks, draw, words, is_picture=is_picture)

    def _fill_pictures(self, labels: tuple[str, ...], menu: QMenu) -> None:
        for index, label in enumerate(labels[:_MOST_PICTURES]):
            attach = partial(self._attach_made, ENGINE.attachments.add_picture_in, index)
            add_item(menu, capitalised(shown_place(label)), attach)

    def _attach_made(
        self, make: Callable[..., Coroutine[Any, Any, Attachment]], which: object
    ) -> None:
        async def attach() -> None:
            made = await self.client.call(make, self.thread_id, self.file, which)
            if self.attach:
                self.attach(made)

        self.pane.tasks.start(attach())
