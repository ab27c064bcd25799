"""Showing, playing and opening a chat's attachments."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from inglenook.common.errors import InglenookError, PasswordError, Problem
from inglenook.common.translation import tr
from inglenook.documents.stored import LockedError
from inglenook.store.blobs import Rendition
from inglenook.store.parts import Citation, Passage
from inglenook.store.records import Attachment, Kind, Message
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.sound.player import Player

if TYPE_CHECKING:
    from inglenook.documents.about import About
    from inglenook.ui.side_pane.pane import SidePane
    from inglenook.ui.side_pane.recording import RecordingView
    from inglenook.ui.side_pane.view import View

_THUMBNAILS_KEPT = 16


class AttachmentActions(QObject):
    mend_wanted = Signal(object, object)  # a Problem, and the function that tries again
    looked_again = Signal(object)  # at an Attachment
    copy_wanted = Signal(object)  # of an Attachment, to edit
    quoted = Signal(str)
    side_made = Signal(QWidget)  # the side pane, at its first use
    side_changed = Signal()
    progressed = Signal(str, str)  # a file's digest, and how its reading goes

    def __init__(
        self,
        window: QWidget,
        client: EngineClient,
        tasks: Tasks,
        thread_id: Callable[[], str],
        can_attach: Callable[[Attachment | None], bool],
    ) -> None:
        super().__init__(window)
        self.player = Player(self)
        self._window = window
        self._client = client
        self._tasks = tasks
        self._thread_id = thread_id
        self._can_attach = can_attach
        self.side: SidePane | None = None
        self._shown: Attachment | None = None
        self._thumbnails: OrderedDict[str, QImage] = OrderedDict()

    def play(self, recording: Attachment) -> None:
        if self.player.holds(recording):
            self.player.pause_or_resume()
        else:
            self._tasks.start(self._play(recording))

    def open_attachment(self, attachment: Attachment, at_words: str = "") -> None:
        self._tasks.start(self._open(attachment, at_words))

    def open_citation(self, answer: Message, citation: Citation) -> None:
        self._tasks.start(self._open_citation(answer, citation))

    def open_moment(self, answer: Message, digest: str, seconds: float) -> None:
        self._tasks.start(self._open_moment(answer, digest, seconds))

    def emptied_side(self) -> "SidePane":
        """For something that is no file."""
        self._shown = None
        (side := self._side_pane()).empty()
        return side

    def close_side(self) -> None:
        if self.side:
            self.side.dismiss()

    async def watch_reading(self, file: Attachment) -> None:
        """Of its scanned pages, or of a picture's text."""

        def tell(progress: str) -> None:
            if isValid(self):
                self.progressed.emit(file.digest, progress)

        await self._client.call(ENGINE.attachments.watch_reading, self._thread_id(), file, tell)

    def stop_reading(self, file: Attachment) -> None:
        self._client.run(ENGINE.attachments.stop_reading, self._thread_id(), file)

    def unlock(self, answer: Message, digest: str, then: Callable[[], None]) -> None:
        async def ask() -> None:
            file = await self._client.call(ENGINE.attachments.with_digest, answer, digest)
            if await self._text(answer.thread_id, file) is not None:
                then()

        self._tasks.start(ask())

    async def about(self, document: Attachment) -> "About":
        return await self._client.call(ENGINE.attachments.about, self._thread_id(), document)

    async def thumbnail(self, attachment: Attachment) -> QImage:
        image = self._thumbnails.pop(attachment.digest, None)
        if image is None:
            try:
                data = await self._content(attachment, Rendition.THUMBNAIL)
            except InglenookError:  # opening it says what is wrong
                return QImage()
            image = await asyncio.to_thread(QImage.fromData, data)
        self._thumbnails[attachment.digest] = image
        if len(self._thumbnails) > _THUMBNAILS_KEPT:
            self._thumbnails.popitem(last=False)
        return image

    async def waveform(self, recording: Attachment) -> bytes:
        try:
            return await self._content(recording, Rendition.THUMBNAIL)
        except InglenookError:  # playing it says what is wrong
            return b""

    def _content(self, attachment: Attachment, rendition: Rendition) -> asyncio.Future[bytes]:
        return self._client.call(
            ENGINE.attachments.content, self._thread_id(), attachment, rendition
        )

    async def _play(self, recording: Attachment, seconds: float = 0, track: int = 0) -> None:
        source = await self._client.call(ENGINE.attachments.source, self._thread_id(), recording)
        self.player.play(recording, source, seconds, track)

    async def _text(self, thread_id: str, file: Attachment) -> str | None:
        """None if it is locked, and the user gives no password."""
        call = self._client.call
        try:
            return await call(ENGINE.attachments.text, thread_id, file)
        except LockedError:
            refusal = PasswordError(file.name, was_wrong=False)
        from inglenook.ui.dialogs.password import ask_password

        while password := await ask_password(self._window, str(refusal)):
            try:
                await call(ENGINE.attachments.unlock, thread_id, file, password)
            except PasswordError as error:
                refusal = error
            else:
                return await call(ENGINE.attachments.text, thread_id, file)
        return None

    async def _open_citation(self, answer: Message, citation: Citation) -> None:
        passage = Passage.at(citation.url)
        assert passage
        file = await self._client.call(ENGINE.attachments.with_digest, answer, passage.digest)
        if (view := await self._show(file)) is None or self.side is None:
            return
        span = citation.span_in(view.text)
        if file.kind is Kind.RECORDING:
            cast("RecordingView", view).play_span(span or range(passage.start, passage.end))
            return
        self.side.show_span(span)
        if passage.end and not span:
            moved = tr("That passage could not be found: the file has been read again since.")
            self.side.notice.say(moved, calm=True)

    async def _open_moment(self, answer: Message, digest: str, seconds: float) -> None:
        file = await self._client.call(ENGINE.attachments.with_digest, answer, digest)
        if view := await self._show(file):
            cast("RecordingView", view).play_from(seconds)

    async def _open(self, attachment: Attachment, at_words: str) -> None:
        if await self._show(attachment) and self.side:
            self.side.show_span(range(0))
            if at_words:
                self.side.finding.begin(at_words)

    async def _show(self, file: Attachment) -> "View | None":
        """None if it stays locked, or is closed before it is ready."""
        from inglenook.ui.side_pane.opener import Opener

        side, thread_id = self._side_pane(), self._thread_id()
        if file == self._shown and side.view and side.view.text and not side.exact.isChecked():
            side.view.setFocus()
            return side.view
        opener = Opener(
            side, self._client, thread_id, file, self._attach if self._can_attach(None) else None
        )
        if file.kind is Kind.RECORDING:
            loading = side.tasks.start(
                opener.recording(self.player, partial(self._play, file)).load()
            )
            self._shown = file
            await asyncio.wait([loading])
            return None if loading.cancelled() or loading.exception() else side.view
        if file.kind is Kind.PICTURE:
            await self.watch_reading(file)
        if (text := await self._text(thread_id, file)) is None or thread_id != self._thread_id():
            return None
        if file.kind is Kind.PICTURE:
            await opener.picture(text, is_attached=not self._can_attach(file))
        else:
            await opener.document(text, partial(self.copy_wanted.emit, file))
        self._shown = file
        return side.view

    def _side_pane(self) -> "SidePane":
        from inglenook.ui.side_pane.pane import SidePane

        if self.side is None:
            self.side = SidePane(self._window, self._client.zoom)
            self.side.changed.connect(self.side_changed)
            self.side.quoted.connect(self._quote)
            self.side.mend_wanted.connect(self._mend)
            self.side_made.emit(self.side)
        return self.side

    def _quote(self, text: str) -> None:
        self._uncover_chat()
        self.quoted.emit(text)

    def _attach(self, picture: Attachment) -> None:
        self._uncover_chat()
        self.looked_again.emit(picture)

    def _uncover_chat(self) -> None:
        if self.side and self.side.covers_chat:
            self.side.dismiss()

    def _mend(self, problem: Problem) -> None:
        if self._shown:
            self.close_side()
            self.mend_wanted.emit(problem, partial(self.open_attachment, self._shown))
        else:
            self.mend_wanted.emit(problem, lambda: None)
