import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from inglenook.common.paths import Home
from inglenook.composer.snapshot import Effort
from tests.support.servers import COMMAND, Served
from tests.support.window import App


def test_the_switch_runs_the_api_in_the_app_and_a_cached_session_is_in_the_sidebar(app):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        app.engine(lambda engine: engine.change_settings({"api_port": port, "api_enabled": True}))
        app.wait(lambda: "Cannot listen" in app.notice)

    def switch(on):
        app.engine(lambda engine: engine.change_settings({"api_enabled": on}))
        app.settle()

    def post():
        fields = {"prompt": "From a script", "cache": "true"}
        return httpx.post(f"http://127.0.0.1:{port}/context_chat", data=fields, trust_env=False)

    switch(True)
    with ThreadPoolExecutor() as pool:
        app.wait(pool.submit(post).done)
    app.wait(lambda: "From a script" in app.sidebar)
    switch(False)
    with pytest.raises(httpx.ConnectError):
        post()


def test_sync_is_set_up_in_settings_and_brings_a_chat_with_its_settings(
    app, keyring, qtbot, tmp_path
):
    def connect(computer):
        computer.press("Ctrl+,")
        dialog = computer.dialog()
        dialog.groups.setCurrentRow(dialog.groups.count() - 2)
        page = dialog.sync
        page.address.setText("http://sync.example.org")
        assert page.warning.isVisible()
        for field, text in [
            (page.address, server.url),
            (page.token, token),
            (page.passphrase, "long enough"),
        ]:
            field.setText(text)
        assert not page.warning.isVisible()
        computer.click(page.turn_on)
        computer.wait(lambda: page.state.text().startswith("Synced at"))
        dialog.accept()
        computer.dialog_closed()

    token = subprocess.check_output([*COMMAND, "sync-server", "--issue", "ada"], text=True)
    with closing(Served("sync-server")) as server:
        app.submit("/effort low")
        app.ask("From the desk")
        connect(app)
        laptop = App(qtbot, Home(tmp_path / "laptop")).launch()
        try:
            connect(laptop)
            laptop.click_line("From the desk")
            assert (len(laptop.messages), laptop.snapshot.effort) == (2, Effort.LOW)
            app.focus()
            app.submit("/effort max")
            app.ask("More")
            app.engine(lambda engine: engine.sync.now())
            laptop.focus()
            laptop.wait(lambda: (len(laptop.messages), laptop.snapshot.effort) == (4, Effort.MAX))
        finally:
            laptop.quit()
            app.quit()
