"""A file's sound tracks as samples, through FFmpeg."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_char, c_int64, c_void_p
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inglenook.media.audio import ffmpeg
from inglenook.media.audio.ffmpeg import FFmpegError, checked

# Named, because other formats, such as playlists, make FFmpeg open further files and addresses.
_CONTAINERS = b"wav,w64,aiff,caf,mp3,flac,ogg,aac,amr,mov,matroska,avi,asf,mpeg,mpegts"
_BUFFER_BYTES = 2**15
_RATES = range(1000, 768_001)
_NO_SAMPLES = (c_void_p * 64)()  # for the most channels that FFmpeg resamples

Channels = NDArray[np.int16]  # a row for each, of one or two


class _Format(NamedTuple):
    samples: int
    rate: int
    channels: int


class Decoder:
    """An open file. Only one of its tracks can be read, and once."""

    def __init__(self, container: Any) -> None:
        self._av = ffmpeg.functions()
        self.container = container
        streams = (each.contents for each in container[0].streams[: container[0].nb_streams])
        self.tracks = [each for each in streams if each.codecpar[0].codec_type == ffmpeg.SOUND]

    def can_decode(self, track: int) -> bool:
        return bool(self._codec(track))

    def seconds(self, track: int, rate: int) -> Iterator[Channels]:
        """A second at a time, but for the last of each format."""
        resampler = _Resampler(rate)
        try:
            for frame in self._frames(track):
                yield from resampler.take(frame)
            yield from resampler.finish()
        finally:
            resampler.close()

    def _codec(self, track: int) -> int | None:
        codec: int | None = self._av.avcodec_find_decoder(self.tracks[track].codecpar[0].codec_id)
        return codec

    def _frames(self, track: int) -> Iterator[Any]:
        """Players pass over the odd bad packet, such as a tag in mid-stream, and so does this."""
        av, codec, good, bad = self._av, self._codec(track), 0, 0
        with ExitStack() as on_exit:
            context = c_void_p(av.avcodec_alloc_context3(codec))
            on_exit.callback(av.avcodec_free_context, byref(context))
            on_exit.callback(av.av_frame_free, byref(frame := av.av_frame_alloc()))
            on_exit.callback(av.av_packet_free, byref(packet := av.av_packet_alloc()))
            checked(av.avcodec_parameters_to_context(context, self.tracks[track].codecpar))
            checked(av.avcodec_open2(context, codec, None))
            for given in self._packets(track, packet):
                result = av.avcodec_send_packet(context, given)
                while result >= 0 and (result := av.avcodec_receive_frame(context, frame)) >= 0:
                    yield frame
                if result in (ffmpeg.AGAIN, ffmpeg.END):
                    good += 1
                elif result != ffmpeg.BAD_DATA or (bad := bad + 1) > 3 + good // 100:
                    raise FFmpegError(result)

    def _packets(self, track: int, packet: Any) -> Iterator[Any]:
        """And then None, which asks a decoder for what it has held back."""
        while (result := self._av.av_read_frame(self.container, packet)) != ffmpeg.END:
            checked(result)
            if packet[0].stream_index == self.tracks[track].index and packet[0].size:
                yield packet
            self._av.av_packet_unref(packet)
        yield None


class _Resampler:
    def __init__(self, rate: int) -> None:
        self._av = av = ffmpeg.functions()
        self._rate = rate
        self._context, self._probe = c_void_p(av.swr_alloc()), c_void_p(av.swr_alloc())
        self._format: _Format | None = None

    def take(self, frame: Any) -> Iterator[Channels]:
        av = self._av
        # Recordings that were joined end to end can change format on the way.
        if (found := self._format_of(frame)) != self._format:
            yield from self.finish()
            self._begin(frame, found)
        checked(av.swr_convert(self._context, None, 0, frame[0].extended_data, frame[0].nb_samples))
        while av.swr_get_delay(self._context, self._rate) > self._rate * 1.1:
            yield self._second(more_to_come=True)

    def finish(self) -> Iterator[Channels]:
        while self._format and (second := self._second(more_to_come=False)).size:
            yield second

    def close(self) -> None:
        for context in (self._context, self._probe):
            self._av.swr_free(byref(context))

    def _format_of(self, frame: Any) -> _Format:
        """Through a spare resampler, since these fields of a frame move between versions."""
        av, rate, layout = self._av, c_int64(), ffmpeg.ChannelLayout()
        checked(av.swr_config_frame(self._probe, None, frame))
        checked(av.av_opt_get_int(self._probe, b"in_sample_rate", 0, rate))
        checked(av.av_opt_get_chlayout(self._probe, b"in_chlayout", 0, layout))
        channels = layout.nb_channels
        av.av_channel_layout_uninit(layout)
        return _Format(frame[0].format, rate.value, channels)

    def _begin(self, frame: Any, found: _Format) -> None:
        av, context, self._format = self._av, self._context, found
        if found.rate not in _RATES:  # a damaged header's could take minutes to resample
            raise FFmpegError(ffmpeg.BAD_DATA)
        checked(av.swr_config_frame(context, None, frame))
        for name, value in (
            (b"out_chlayout", b"mono" if found.channels == 1 else b"stereo"),
            (b"out_sample_fmt", b"s16p"),
            (b"out_sample_rate", b"%d" % self._rate),
        ):
            checked(av.av_opt_set(context, name, value, 0))
        checked(av.swr_init(context))

    def _second(self, *, more_to_come: bool) -> Channels:
        assert self._format
        samples = np.empty((min(self._format.channels, 2), self._rate), np.int16)
        rows = (c_void_p * 2)(*(row.ctypes.data for row in samples))
        no_input = _NO_SAMPLES if more_to_come else None  # None ends the sound
        count = self._av.swr_convert(self._context, rows, self._rate, no_input, 0)
        return samples[:, : checked(count)]


@contextmanager
def opened(file: BinaryIO) -> Iterator[Decoder]:
    def read(_: object, place: int, size: int) -> int:
        try:
            data = file.read(size)
        except (OSError, ValueError):
            return -errno.EIO
        (c_char * len(data)).from_address(place).raw = data
        return len(data) or ffmpeg.END

    def seek(_: object, offset: int, whence: int) -> int:
        try:
            return length if whence & ffmpeg.SEEK_SIZE else file.seek(offset, whence & 3)
        except (OSError, ValueError, OverflowError):
            return -errno.EIO

    av, length = ffmpeg.functions(), file.seek(0, os.SEEK_END)
    file.seek(0)
    reads, seeks = ffmpeg.Read(read), ffmpeg.Seek(seek)  # FFmpeg holds no reference to them
    buffer = av.av_malloc(_BUFFER_BYTES)
    reader = av.avio_alloc_context(buffer, _BUFFER_BYTES, 0, None, reads, None, seeks)
    container = av.avformat_alloc_context()
    try:
        container[0].pb = reader
        checked(av.av_opt_set(container, b"format_whitelist", _CONTAINERS, 0))
        checked(av.avformat_open_input(byref(container), b"", None, None))
        checked(av.avformat_find_stream_info(container, None))
        yield Decoder(container)
    finally:
        av.avformat_close_input(byref(container))
        av.av_free(reader[0].buffer)  # it may have replaced the one it was given
        av.avio_context_free(byref(reader))
