"""Showing, playing and opening a chat's attachments."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from inglenook.common.errors import InglenookError, PasswordError
from inglenook.documents.stored import LockedError
from inglenook.media.audio import transcripts
from inglenook.store.blobs import Rendition
from inglenook.store.parts import Citation, Passage
from inglenook.store.records import Attachment, Kind, Message
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.sound.player import Player

if TYPE_CHECKING:
    from inglenook.documents.about import About

_THUMBNAILS_KEPT = 16


class AttachmentActions(QObject):
    mend_wanted = Signal(object, object)  # a Problem, and the function that tries again
    looked_again = Signal(object)  # at an Attachment

    def __init__(
        self,
        window: QWidget,
        client: EngineClient,
        tasks: Tasks,
        thread_id: Callable[[], str],
        can_attach: Callable[[Attachment], bool],
    ) -> None:
        super().__init__(window)
        self.player = Player(self)
        self._window = window
        self._client = client
        self._tasks = tasks
        self._thread_id = thread_id
        self._can_attach = can_attach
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
        passage, call = Passage.at(citation.url), self._client.call
        assert passage
        file = await call(ENGINE.attachments.with_digest, answer, passage.digest)
        if (text := await self._text(answer.thread_id, file)) is None:
            return
        span = citation.span_in(text)
        if file.kind is Kind.RECORDING:
            await self._play(
                file, *transcripts.moment_at(text, span.start if span else passage.start)
            )
        else:
            await self._open_document(file, text, span, has_moved=not span)

    async def _open_document(
        self, document: Attachment, text: str, span: range = range(0), *, has_moved: bool = False
    ) -> None:
        from inglenook.ui.documents.viewer import DocumentViewer

        async def attach_picture(index: int) -> None:
            add = ENGINE.attachments.add_picture_in
            self.looked_again.emit(await self._client.call(add, thread_id, document, index))

        thread_id, about = self._thread_id(), await self.about(document)
        viewer = DocumentViewer(self._window, self._client, thread_id, document, about, text, span)
        viewer.picture_wanted.connect(lambda index: self._tasks.start(attach_picture(index)))
        if has_moved:
            viewer.notice.say(
                "That passage could not be found: the file has been read again since.", calm=True
            )
        viewer.open()

    async def _open(self, attachment: Attachment, at_words: str) -> None:
        from inglenook.ui.dialogs.transcript import TranscriptDialog
        from inglenook.ui.widgets.viewers import PictureViewer

        window, thread_id = self._window, self._thread_id()
        if attachment.kind is Kind.RECORDING:
            dialog = TranscriptDialog(window, self._client, thread_id, attachment, at_words)
            again = partial(self.open_attachment, attachment)
            dialog.mend_wanted.connect(lambda problem: self.mend_wanted.emit(problem, again))
            dialog.open()
        elif attachment.kind is Kind.TEXT:
            if (text := await self._text(thread_id, attachment)) is not None:
                await self._open_document(attachment, text)
        else:
            data = await self._content(attachment, Rendition.FOR_MODEL)
            image = await asyncio.to_thread(QImage.fromData, data)
            words = await self._client.call(ENGINE.attachments.description, thread_id, attachment)
            look = partial(self.looked_again.emit, attachment)
            look_again = look if self._can_attach(attachment) else None
            PictureViewer(window, attachment.name, image, words, look_again).open()
