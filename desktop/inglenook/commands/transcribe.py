"""`inglenook transcribe`: prints a recording's words, and keeps nothing."""

import asyncio
import sys
from argparse import Namespace

from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.documents.intake import open_file
from inglenook.media.audio import cues, recordings, transcripts
from inglenook.media.audio.transcriber import Transcriber, no_speech
from inglenook.store.settings import load_settings


async def run(home: Home, arguments: Namespace) -> int:
    settings = load_settings(home.settings)
    name, times = arguments.file.name, list[cues.Times]()

    def show(seconds: float) -> None:
        if sys.stderr.isatty():
            print(
                tr("{time} done", time=transcripts.clock(seconds)),
                end="\r",
                file=sys.stderr,
                flush=True,
            )

    with await asyncio.to_thread(open_file, arguments.file) as file:
        await asyncio.to_thread(recordings.tracks_to_hear, name, file)  # before the model loads
        text = await Transcriber(home, lambda: settings).transcribe(
            name, file, show, on_line=times.append
        )
    if not text:
        raise no_speech(name)
    if arguments.format:
        sys.stdout.buffer.write(
            cues.written_as(arguments.format, cues.cues_of(text, times)).encode()
        )
    else:
        print(text if arguments.timestamps else transcripts.without_times(text))
    return 0
