"""Files that would take hours are refused before the work on them starts."""

import io
import sys

import av
import numpy as np
import pytest

from inglenook.cli import main
from inglenook.common.errors import InglenookError
from inglenook.documents import readers
from inglenook.documents.file import packed
from inglenook.documents.intake import add, add_file
from inglenook.documents.sheets import ods, sheet, xlsx
from inglenook.media.audio import decoder, recordings
from inglenook.store.blobs import MemoryBlobs
from tests.support import INPUTS
from tests.support.documents import workbook


def silence(hours, form="matroska", *, tracks=1, pause=0):
    """One packet over and over. Written as to a pipe, so that the header has no length."""

    class Pipe:
        write = (output := io.BytesIO()).write

    with av.open(Pipe(), "w", format=form) as container:
        streams = [container.add_stream("flac", rate=1000, layout="mono") for _ in range(tracks)]
        for stream in streams:
            stream.options = {"frame_size": "10000"}
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 30_000), np.int16), "s16", "mono")
        frame.sample_rate, frame.pts = 1000, 0
        for stream in streams:
            first = stream.encode(frame)[0]
            for number in range(round(hours * 3_600_000 / first.duration)):
                packet = av.Packet(bytes(first))
                packet.stream, packet.time_base = stream, first.time_base
                packet.pts = packet.dts = number * first.duration + bool(number) * pause * 3_600_000
                packet.duration = first.duration
                container.mux(packet)
    return Pipe.output.getvalue()


def wav(hours, said):
    """A byte for each of a thousand samples a second. Its header says `said` bytes."""
    about = b"fmt \x10\0\0\0\1\0\1\0\xe8\3\0\0\xe8\3\0\0\1\0\x08\0"
    size = said.to_bytes(4, "little")
    return b"RIFF" + size + b"WAVE" + about + b"data" + size + b"\x80" * int(hours * 3_600_000)


@pytest.fixture
def nothing_is_decoded(monkeypatch):
    monkeypatch.delattr(decoder.Decoder, "seconds")


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: silence(13), id="no length"),
        pytest.param(lambda: silence(12.01), id="only just"),
        pytest.param(lambda: silence(7, tracks=2), id="two tracks"),
        pytest.param(lambda: silence(7, "ogg") + silence(7, "ogg"), id="joined"),
        pytest.param(lambda: wav(13, said=0), id="said to be empty"),
    ],
)
def test_a_recording_of_over_twelve_hours_is_refused(nothing_is_decoded, make):
    with pytest.raises(InglenookError, match="longer than 12 hours"):
        add(MemoryBlobs(), "night", io.BytesIO(make()), 1)


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: silence(11.99), id="only just"),
        pytest.param(lambda: silence(0.1, pause=20), id="paused for a day"),
        pytest.param(lambda: wav(0.01, said=2**31), id="said to be long"),
    ],
)
def test_a_shorter_one_is_taken_whatever_it_says_of_itself(make):
    assert recordings.tracks_to_hear("day", io.BytesIO(make())) == [0]


def test_packets_that_hold_more_than_they_say_are_stopped_at_the_limit(monkeypatch):
    monkeypatch.setattr(recordings, "lasts_over", lambda *_: False)
    monkeypatch.setattr(recordings, "MAX_SECONDS", 2)
    with pytest.raises(InglenookError, match="longer than"):
        add_file(MemoryBlobs(), INPUTS / "memo.wav", 1)


def test_transcribe_refuses_it_before_it_needs_a_model(home, tmp_path, monkeypatch, capsys):
    (path := tmp_path / "night.mka").write_bytes(silence(13))
    monkeypatch.setattr(sys, "argv", ["inglenook", "transcribe", str(path)])
    assert (main(), "longer than 12 hours" in capsys.readouterr().err) == (1, True)


@pytest.mark.parametrize(
    ("name", "size", "advice", "helps"),
    [
        ("memo.wav", 5 * 2**30, "Save its sound alone", False),
        ("documents/paper.pdf", 5 * 2**30, "Attach a part", False),
        ("plain.png", 3 * 2**30, "Attach a part", False),
        ("documents/paper.pdf", 2**30, "smaller copy", True),
    ],
)
def test_the_setting_is_named_only_where_it_can_help(name, size, advice, helps):
    class Huge(io.BytesIO):
        def seek(self, offset, whence=0):
            return size if whence == io.SEEK_END else super().seek(offset, whence)

    with pytest.raises(InglenookError, match=advice) as refusal:
        add(MemoryBlobs(), "big", Huge((INPUTS / name).read_bytes()), 50 * 2**20)
    assert ("Settings" in str(refusal.value)) is helps


def spreadsheet(*tables):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = "".join(f"<table:table>{rows}</table:table>" for rows in tables)
    return packed(
        {
            "mimetype": b"application/vnd.oasis.opendocument.spreadsheet",
            "content.xml": f"<office:document {spaces}>{content}</office:document>".encode(),
        }
    )


def ods_rows(times, across, *, repeated=1):
    filled = (
        f'<table:table-cell table:number-columns-repeated="{across}" office:value-type="float" '
        'office:value="1"><text:p>1</text:p></table:table-cell>'
    )
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
    return row.format(repeated, filled + rest) * times + row.format(1_000_000, rest)


def xlsx_of(rows, cells):
    return workbook([f"<row>{cells}</row>"] * rows)


ONE = "<c><v>1</v></c>"
WORKBOOKS = {
    "xlsx": lambda rows: xlsx_of(rows, ONE * 20),
    "xlsx of words": lambda rows: xlsx_of(rows, '<c t="inlineStr"><is><t>a</t></is></c>' * 20),
    "xlsx with styled blanks": lambda rows: xlsx_of(rows, ONE * 20 + '<c r="Z1" s="1"/>' * 9),
    "xlsx, mostly empty": lambda rows: workbook(
        f'<row><c r="{chr(65 + n % 20)}{n + 1}"><v>1</v></c></row>' for n in range(rows)
    ),
    "ods": lambda rows: spreadsheet(ods_rows(rows, 20)),
    "ods of one repeated row": lambda rows: spreadsheet(ods_rows(1, 20, repeated=rows)),
    "ods of two sheets": lambda rows: spreadsheet(ods_rows(100, 40), ods_rows(rows - 200, 20)),
}


@pytest.mark.parametrize("make", WORKBOOKS.values(), ids=WORKBOOKS)
def test_too_many_cells_are_refused_before_any_is_parsed(monkeypatch, make):
    monkeypatch.setattr(sheet, "MAX_CELLS", 10_000)
    assert readers.read("sums", make(500)).text.startswith("[sheet:")
    for reader in (xlsx, ods):
        monkeypatch.delattr(reader, "iterparse")
    with pytest.raises(InglenookError, match="has over 10,000 cells"):
        readers.read("sums", make(501))


def test_a_sheet_that_says_it_is_huge_and_is_not_is_read():
    data = workbook([f"<row>{ONE}</row>"], '<dimension ref="A1:XFD1048576"/>')
    assert readers.read("sums", data).text.startswith("[sheet: S]\n| 1 |")


def test_an_old_workbook_has_the_same_limit(monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CELLS", 10)
    with pytest.raises(InglenookError, match="has over 10 cells"):
        add_file(MemoryBlobs(), INPUTS / "documents/accounts.xls", 10**8)
