"""A document in large, perhaps at a passage."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from inglenook.documents.about import About
from inglenook.documents.reading import Layout
from inglenook.store.records import Attachment
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.documents.grid import GridView
from inglenook.ui.documents.pages import PagesView
from inglenook.ui.documents.text import FormattedView, PlainView
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, Dialog
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.notice import Notice
from inglenook.ui.widgets.text import ElidedLabel, Label

_MOST_CAVEATS, _MOST_PICTURES = 4, 200


class DocumentViewer(Dialog):
    picture_wanted = Signal(int)  # by its place among the document's

    def __init__(
        self,
        parent: QWidget,
        client: EngineClient,
        thread_id: str,
        document: Attachment,
        about: About,
        text: str,
        passage: range,
    ) -> None:
        window = parent.window()
        super().__init__(
            parent,
            document.name,
            min(max(window.width() - 40, 400), 900),
            max(window.height() - 40, 420),
        )
        self._labels = about.pictures
        self._make_exact = partial(PlainView, text, passage)
        self.notice = Notice()
        self.tasks = tasks = Tasks(lambda problem: self.notice.say(problem.text))
        self.views = QStackedWidget()
        view: QWidget
        if about.layout is Layout.PAGES:
            draw = partial(client.call, ENGINE.attachments.page, thread_id, document)
            view = PagesView(text, passage, tasks, draw)
        elif about.layout in (Layout.SHEETS, Layout.CSV):
            view = GridView(text, passage, tasks, is_csv=about.layout is Layout.CSV)
        elif about.layout is Layout.MARKDOWN:
            view = FormattedView(text, passage, tasks, client.typesetter)
        else:
            view = PlainView(text, passage)
        self.views.addWidget(view)
        self.exact = Button("What the model reads", "eye", look=Look.OUTLINED)
        self.exact.setCheckable(True)
        self.exact.toggled.connect(self._show_exact)
        self.caveats = Label(
            "\n".join(about.caveats[:_MOST_CAVEATS]), theme.SMALL, "accent", wrap=True
        )
        tip = "Add one to your next message, for a model that can see"
        self.pictures = MenuButton(
            self._fill_pictures, "Attach a picture", tip=tip, look=Look.OUTLINED
        )
        close = Button("Close", on_click=self.reject, look=Look.OUTLINED)
        top = row(ElidedLabel(document.name, theme.BODY, bold=True), None, self.exact, spacing=8)
        foot = row(self.pictures, None, close)
        box = column(top, self.views, self.caveats, self.notice, foot, spacing=10, margins=MARGINS)
        box.setStretchFactor(self.views, 1)
        self.setLayout(box)
        self.exact.setVisible(about.layout is not Layout.PLAIN)
        self.caveats.setVisible(bool(about.caveats))
        self.pictures.setVisible(bool(about.pictures))
        view.setFocus()

    def hideEvent(self, _event: object) -> None:
        if not self.isVisible():  # also when its window closes
            self.tasks.cancel()

    def _show_exact(self, exact: bool) -> None:
        if self.views.count() == 1:
            self.views.addWidget(self._make_exact())
        self.views.setCurrentIndex(exact)

    def _fill_pictures(self, menu: QMenu) -> None:
        for index, label in enumerate(self._labels[:_MOST_PICTURES]):
            add_item(menu, label[:1].upper() + label[1:], partial(self._attach_picture, index))

    def _attach_picture(self, index: int) -> None:
        self.picture_wanted.emit(index)
        self.accept()
