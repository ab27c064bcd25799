"""The real app in this process, driven as a user would drive it."""

import asyncio

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inglenook.store.records import Status
from inglenook.store.settings import load_settings
from inglenook.ui.app.frame import Frame
from inglenook.ui.app.instance import LaunchRequest
from inglenook.ui.app.open_windows import Windows
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.look.theme import Theme
from inglenook.ui.sidebar.model import text_of


class App:
    def __init__(self, qtbot, home):
        self.qtbot = qtbot
        self.home = home
        self.windows = None

    def launch(self, *files, meanwhile=lambda frame: None):
        self.client = EngineClient(self.home, settings := load_settings(self.home.settings))
        self.theme = Theme(QApplication.instance(), settings)
        self.frame = Frame(self.home)
        self.frame.show_where_it_was()
        self.focus()
        meanwhile(self.frame)
        self.windows = Windows(self.client, self.theme)
        self.windows.start(LaunchRequest(files), self.frame)
        self.use(self.windows.open[0])
        self.settle()
        return self

    def use(self, window):
        self.window, self.frame, self.chat = window, window.frame, window.chat
        self.pane, self.composer = self.chat.pane, self.chat.composer
        self.editor, self.transcript = self.composer.editor, self.pane.transcript
        self.focus()

    def focus(self):
        self.wait(lambda: self.frame.windowHandle().isExposed())
        self.frame.activateWindow()
        self.wait(self.frame.isActiveWindow)

    def quit(self):
        if self.windows:
            self.result(self.windows.shut_down())
            # The collector may run on any thread, and cannot stop a Qt timer from there.
            for unowned in (self.windows, self.client, self.theme):
                unowned.deleteLater()
            self.windows = None
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restart(self):
        self.quit()
        self.launch()

    def wait(self, condition, seconds=60):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)

    def result(self, awaitable):
        future = asyncio.ensure_future(awaitable)
        self.wait(future.done)
        return future.result()

    def engine(self, work):
        return self.result(self.client.engine_thread.call(work))

    def settle(self):
        """Until everything that has been asked for is done and on show."""
        for _ in range(2):
            self.result(asyncio.wait([self.client.tasks.start(self.client.engine_thread.call(id))]))
            self.result(self.client.tasks.finish())
            for window in self.windows.open:
                self.result(window.chat.tasks.finish())

    def open(self, thread):
        self.window.open(thread)
        self.settle()

    def type(self, text):
        self.editor.setFocus()
        QTest.keyClicks(self.editor, text)

    def press(self, keys):
        if not (QApplication.activePopupWidget() or QApplication.focusWidget()):
            self.wait(QApplication.focusWidget)  # with none, Qt would abort
        target = QApplication.activePopupWidget() or QApplication.focusWidget()
        combination = QKeySequence(keys)[0]
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())

    def click(self, widget, place=None):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=place or widget.rect().center())

    def choose(self, *labels):
        """In the menu that is open, and then in its submenus."""
        menu = top = QApplication.activePopupWidget()
        for label in labels:
            action = {a.text().partition("\t")[0]: a for a in menu.actions()}[label]
            menu = action.menu()
        assert action.isEnabled()
        top.close()
        action.trigger()
        self.settle()

    def submit(self, text):
        self.type(text)
        self.press("Return")
        self.settle()

    def ask(self, text):
        before = self.messages[-1:]
        self.submit(text)
        self.wait(lambda: self.messages[-1:] != before)
        return self.answer()

    def answer(self):
        self.wait(lambda: self.messages and self.messages[-1].status is not Status.RUNNING, 300)
        return self.messages[-1]

    def drop(self, *paths, data=None, on_line=None):
        self.let_go_of(*paths, data=data, on_line=on_line)
        self.settle()

    def let_go_of(self, *paths, data=None, on_line=None):
        if data is None:
            data = QMimeData()
            data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        rest = (
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        place, view = QPoint(600, 300), self.window.sidebar.list if on_line else None
        if view:
            box = view.visualRect(view.model().index(self.sidebar.index(on_line)))
            place = view.viewport().mapTo(self.frame, box.center())
        # To the window itself, so that Qt finds the widget as it does for a real drop.
        QApplication.sendEvent(self.frame.windowHandle(), QDragEnterEvent(QPointF(place), *rest))
        QApplication.sendEvent(self.frame.windowHandle(), QDropEvent(QPointF(place), *rest))

    def row(self, index):
        return self.transcript.rows[self.messages[index].id]

    def dialog(self):
        self.wait(QApplication.activeModalWidget)
        dialog = QApplication.activeModalWidget()
        if hasattr(dialog, "tasks"):
            self.result(dialog.tasks.finish())
        return dialog

    def save_to(self, path):
        """In the file dialog that is opening."""
        (dialog := self.dialog()).filesSelected.emit([str(path)])
        dialog.reject()
        self.dialog_closed()
        self.wait(path.exists)

    def side(self):
        """The side pane, once it has loaded."""
        self.wait(lambda: (side := self.chat.attachments.side) and side.isVisible())
        self.settle()
        self.result(self.chat.attachments.side.tasks.finish())
        return self.chat.attachments.side

    def click_link(self, text, words):
        cursor = text.document().find(words)
        assert not cursor.isNull(), text.toPlainText()
        cursor.setPosition(cursor.selectionStart() + 1)
        self.click(text.viewport(), text.cursorRect(cursor).center())

    def dialog_closed(self):
        self.wait(lambda: QApplication.activeModalWidget() is None)
        self.focus()
        self.settle()

    def click_line(self, text, *, menu=False):
        view = self.window.sidebar.list
        box = view.visualRect(view.model().index(self.sidebar.index(text)))
        self.click(view.viewport(), QPoint(box.right() - 12 if menu else 40, box.center().y()))
        self.settle()

    @property
    def messages(self):
        return [item.message for item in self.transcript.items]

    @property
    def sidebar(self):
        return [text_of(line) for line in self.window.sidebar.model.lines]

    @property
    def notice(self):
        return self.pane.notice.label.text() if self.pane.notice.isVisible() else ""

    @property
    def snapshot(self):
        return self.composer.controls.snapshot
