"""The version, the licence, and where things are."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from inglenook import __version__
from inglenook.common.paths import NOTICES, Home
from inglenook.common.translation import tr
from inglenook.ui.widgets.dialog import Question


def about(parent: QWidget, home: Home) -> Question:
    body = tr(
        "Private, offline chat with local models. Free software under the MIT "
        "licence, built with Qt and other libraries that have licences of their "
        "own.\n\nYour chats are in {root}.",
        root=home.root,
    )
    places = {tr("Licences"): NOTICES, tr("Show my data"): home.root}
    choices = {
        label: partial(QDesktopServices.openUrl, QUrl.fromLocalFile(place))
        for label, place in places.items()
        if place
    }
    return Question(
        parent, tr("Inglenook {version}", version=__version__), body, choices, leave=tr("Close")
    )
