import asyncio
import sys
from contextlib import nullcontext

import pytest
import qasync
import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from inglenook.gateway.gateway import Gateway
from inglenook.ui.app.application import prepare
from tests.support.ollama.scripted import Reply
from tests.support.services import sound_system
from tests.support.window import App


@pytest.fixture(scope="session")
def qapp(display):
    with sound_system() if sys.platform == "linux" else nullcontext():
        # The tests cannot drive the system's own dialogs, and Wine's crash Qt.
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        app = QApplication.instance() or QApplication(["inglenook"])
        prepare(app)
        yield app
        app.shutdown()


@pytest.fixture
def unlaunched(qtbot, qapp, home, request, monkeypatch):
    if "search_model" not in request.node.name:  # its offer would stand in every other notice's way
        monkeypatch.setattr(Gateway, "offer_embedder", lambda _: None)
    loop = qasync.QEventLoop(qapp, already_running=True)
    asyncio.set_event_loop(loop)
    driver = App(qtbot, home)
    yield driver
    driver.quit()
    assert [w for w in qapp.topLevelWidgets() if w.isVisible()] == []
    asyncio.events._set_running_loop(None)
    asyncio.set_event_loop(None)
    qapp.aboutToQuit.disconnect(loop._after_run_forever)
    loop._after_run_forever()  # on Windows, this ends its thread
    loop._QEventLoop__is_running = False  # stop() would end Qt's loops for every later test
    loop.close()
    shiboken6.delete(loop._timer)  # here, and not on whichever thread collects it


@pytest.fixture
def app(ollama, unlaunched):
    ollama.helper = lambda _: Reply(["?"])  # no title, so chats keep their first words
    return unlaunched.launch()


@pytest.fixture
def real_app(real_ollama, unlaunched):
    return unlaunched.launch()
