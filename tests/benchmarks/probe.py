"""Runs the real app with a scenario on its GUI thread, and prints what that measured."""

import asyncio
import json
import re
import sys
import time
from array import array
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer

from inglenook.cli import main
from inglenook.store.records import Status, Thread
from inglenook.ui.app.open_windows import Windows
from inglenook.ui.bridge.engine_names import ENGINE


async def until(condition, every=0.002):
    while not condition():
        await asyncio.sleep(every)


def memory():
    import psutil

    return psutil.Process().memory_full_info().pss


async def processor_share(seconds):
    began = time.process_time()
    await asyncio.sleep(seconds)
    return (time.process_time() - began) / seconds


class Stopwatch:
    """The longest time for which the GUI thread did not come back to its loop."""

    def __enter__(self):
        self.longest, self._last = 0, time.perf_counter()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        return self

    def __exit__(self, *_):
        self._timer.stop()

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now


async def send(chat, text):
    await chat.open(Thread())
    chat.composer.editor.set_text(text)
    chat.submit()
    await until(lambda: chat.conversation.items and last(chat).content)


def last(chat):
    return chat.conversation.items[-1].message


async def settle(window):
    await asyncio.sleep(4)
    result = {"idle": await processor_share(5), "memory": memory()}
    for name in ("warmed", "switched"):
        for _ in range(200):
            await window.chat.open(window.sidebar.neighbour(1))
            await asyncio.sleep(0.002)
        await asyncio.sleep(0.5)
        result[name] = memory()
    return result


async def opening(window, *thread_ids):
    await asyncio.sleep(2)
    times = {thread_id: [] for thread_id in thread_ids}
    for thread_id in thread_ids * 15:
        began = time.perf_counter()
        await window.chat.open(Thread(thread_id))
        window.frame.repaint()
        times[thread_id].append(time.perf_counter() - began)
        await asyncio.sleep(2)  # what follows opening a long thread would slow the next one
    return times


async def finding(window, *queries):
    """For each key of each query, the times from typing it to its painted results."""
    await window.chat.client.call(ENGINE.search.catch_up)
    window.open_palette()
    await asyncio.sleep(2)
    times = {query[:end]: [] for query in queries for end in range(1, len(query) + 1)}
    for typed in [*times] * 5:
        began = time.perf_counter()
        window.command_palette.field.setText(typed)
        await window.chat.tasks.finish()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)  # if not yet painted
        times[typed].append(time.perf_counter() - began)
        assert bool(window.command_palette.choices) != typed.startswith("z") or typed == "z", typed
        await asyncio.sleep(0.1)
    return times


async def streaming(window, *lengths):
    """For each answer, the app's share of a core once the answer has reached that length."""
    await asyncio.sleep(2)
    shares = []
    for length in map(int, lengths):
        await send(window.chat, "Go")
        await until(lambda length=length: len(last(window.chat).content) >= length, 0.05)
        await asyncio.sleep(1)
        shares.append(await processor_share(5))
        window.chat.sending.stop()
        await until(lambda: not window.chat.conversation.busy)
    return shares


async def speed(window, question):
    moments, done = [], asyncio.Event()

    def note(item):
        moments.extend([time.perf_counter()] if item.message.content else [])
        if item.message.status is not Status.RUNNING:
            done.set()

    await asyncio.sleep(2)
    window.chat.conversation.updated.connect(note)
    await send(window.chat, question)
    await done.wait()
    return {"seconds": moments[-1] - moments[0], "reply": last(window.chat).content}


async def stalls(window, photo, port):
    chat, result = window.chat, {}
    await asyncio.sleep(2)
    bar = chat.pane.transcript.verticalScrollBar()
    with Stopwatch() as watch:
        for _ in range(300):
            bar.setValue(bar.value() - 120)
            await asyncio.sleep(0.016)
    result["scrolling"] = watch.longest
    with Stopwatch() as watch:
        for width in [*range(1180, 500, -12), *range(500, 1180, 12)]:
            window.frame.resize(width, 780)
            await asyncio.sleep(0.016)
    result["resizing"] = watch.longest
    await chat.open(Thread())
    await asyncio.sleep(0.5)
    with Stopwatch() as watch:
        chat.attaching.attach([Path(photo)])
        await until(lambda: chat.composer.chips.attachments, 0.02)
        await asyncio.sleep(0.3)
    result["taking a 48-megapixel photo"] = watch.longest
    chat.composer.take_draft()
    await send(chat, "Go")
    with Stopwatch() as watch:
        await until(lambda: not chat.conversation.busy, 0.05)
        await asyncio.sleep(0.3)
    result["streaming"] = watch.longest
    await chat.client.call(ENGINE.change_settings, {"api_enabled": True, "api_port": int(port)})
    await asyncio.sleep(1.5)
    curl = ["curl", "-s", "--noproxy", "*", "-Z", "--parallel-immediate", "--parallel-max", "100"]
    curl += ["--json", '{"prompt": "Hi"}', f"http://127.0.0.1:{port}/chat?[1-100]"]
    clients = await asyncio.create_subprocess_exec(
        *curl, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.DEVNULL
    )
    with Stopwatch() as watch:
        replies = (await clients.communicate())[0]
    assert replies.count(b'"reply"') + replies.count(b"Too many") == 100
    result["100 clients call the API"] = watch.longest
    return result


async def large_reply(window):
    """The longest stall while it arrives, is opened again, and is resized."""
    chat = window.chat

    async def drawn():
        while await processor_share(0.3) > 0.3:
            pass

    await asyncio.sleep(2)
    with Stopwatch() as arriving:
        await send(chat, "Go")
        await until(lambda: not chat.conversation.busy, 0.05)
        await drawn()
    with Stopwatch() as opening:
        thread = chat.current
        await chat.open(Thread())
        await chat.open(thread)
        await drawn()
    with Stopwatch() as moving:
        for _ in range(20):
            chat.pane.transcript.scroll_pages(-1)
            await asyncio.sleep(0.016)
        for width in (700, 650, 1180):
            window.frame.resize(width, 780)
            await asyncio.sleep(0.05)
        await drawn()
    return [watch.longest for watch in (arriving, opening, moving)]


async def document(window, path):
    chat = window.chat
    await asyncio.sleep(2)
    began = time.perf_counter()
    with Stopwatch() as reading:
        chat.attaching.attach([Path(path)])
        await until(lambda: chat.composer.chips.attachments or chat.pane.notice.isVisible(), 0.02)
    seconds = time.perf_counter() - began
    with Stopwatch() as viewing:
        chat.attachments.open_attachment(chat.composer.take_draft().attachments[0])
        await chat.tasks.finish()
        await chat.attachments.side.tasks.finish()
        await asyncio.sleep(0.5)
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    stalls = {"reading": reading.longest, "viewing": viewing.longest}
    return {"seconds": seconds, "peak": int(peak[1]) * 1024, **stalls}


async def _loud_moments(device, moments):
    command = ["parec", f"--device={device}", "--latency-msec=10", "--rate=8000", "--channels=1"]
    recorder = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        while data := await recorder.stdout.readexactly(160):
            moments += [time.monotonic()] * (max(array("h", data)) > 300)
    finally:
        recorder.kill()
        await recorder.wait()


async def talking(window, turns):
    """For each turn, the time from the last sound of the question to the first of the answer."""
    from inglenook.talking.updates import Hearing, TalkState

    talk, room, voice, waits, stopped = window.chat.talking, [], [], [], []
    recording = asyncio.gather(
        _loud_moments("room.monitor", room), _loud_moments("speaker.monitor", voice)
    )
    await asyncio.sleep(2)
    with Stopwatch() as starting:
        talk.toggle()
        await until(lambda: talk.state, 0.02)
    talk._told.connect(lambda event: stopped.append(len(waits)) if type(event) is Hearing else None)
    interrupted = 0
    for turn in range(int(turns)):
        name = ("egg", "oven", "butter", "stop")[turn % 4]
        path = Path(__file__).parents[1] / "inputs" / "talk" / f"{name}.ogg"
        voice.clear()
        await (await asyncio.create_subprocess_exec("paplay", "--device=room", path)).wait()
        await until(lambda: voice, 0.02)
        waits.append(voice[0] - max(each for each in room if each < voice[0] - 0.1))
        stopped.clear()
        await until(lambda: talk.state is TalkState.LISTENING, 0.02)
        await asyncio.sleep(0.8)
        interrupted += bool(stopped)
    recording.cancel()
    await asyncio.wait([recording])
    return {"waits": waits, "stopped": interrupted, "stall": starting.longest}


async def changing(window):
    """From a click on Shorter to the kept change, for a paragraph of one page and of ten."""
    from inglenook.store.parts import text_parts
    from inglenook.store.records import Message, Role

    chat, result = window.chat, {"1": [], "10": [], "stall": 0}
    paragraph = "In room {} the tenant has to keep all of the windows and the floor **clean**. " * 6
    for turn, pages in enumerate((1, 10) * 6):
        text = "\n\n".join(
            paragraph.format(*[1000 * turn + n + 10_000] * 6) for n in range(6 * pages)
        )
        answer = Message((thread := Thread()).id, None, Role.ASSISTANT, text_parts(text))
        await chat.open(await chat.client.call(ENGINE.editor.append, thread, [answer]))
        chat.texts.open_answer(answer)
        await chat.tasks.finish()
        await asyncio.sleep(0.5)
        view = chat.attachments.side.view
        (cursor := view.box.textCursor()).select(cursor.SelectionType.BlockUnderCursor)
        view.box.setTextCursor(cursor)
        began = time.perf_counter()
        with Stopwatch() as watch:
            view.quick["shorter"].click()
            await until(view.card.keep.isVisible, 0.01)
            view.card.keep.click()
            await until(lambda view=view: view.card.isHidden() and view.keeping.is_saved)
        if turn > 1:  # the first ones load the model
            result[str(pages)].append(time.perf_counter() - began)
            result["stall"] = max(result["stall"], watch.longest)
    return result


def start_with_scenario(windows, request, frame, start=Windows.start):
    async def play():
        try:
            print(json.dumps(await globals()[sys.argv[1]](windows.open[0], *sys.argv[2:])))
        finally:
            windows.quit()

    windows.client.tasks.start(play())
    start(windows, request, frame)


Windows.start = start_with_scenario
sys.exit(main([]))
