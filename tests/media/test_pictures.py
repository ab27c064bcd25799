import io
import os
import struct
import zlib

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageStat

from inglenook.common.errors import InglenookError
from inglenook.documents.intake import add, add_file
from inglenook.media.pictures import MODEL_EDGE, prepare_picture
from inglenook.store.blobs import MemoryBlobs, Rendition
from inglenook.store.contents import content_of
from tests.support import INPUTS, PICTURES


def prepared(data):
    return Image.open(io.BytesIO(prepare_picture(data, "x").for_model))


def saved(image, format_name, **options):
    output = io.BytesIO()
    image.save(output, format_name, **options)
    return output.getvalue()


def plain():
    return Image.open(io.BytesIO((INPUTS / "plain.png").read_bytes())).convert("RGB")


def assert_is_plain(image):
    assert (image.format in ("PNG", "JPEG"), image.mode, image.size) == (True, "RGB", (768, 512))
    assert max(ImageStat.Stat(ImageChops.difference(image, plain())).mean) < 2


@pytest.mark.parametrize("name", PICTURES)
def test_every_kind_becomes_the_same_upright_picture(name):
    assert_is_plain(prepared((INPUTS / name).read_bytes()))


@pytest.mark.parametrize("format_name", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    list(
        enumerate(
            [
                "FLIP_LEFT_RIGHT",
                "ROTATE_180",
                "FLIP_TOP_BOTTOM",
                "TRANSPOSE",
                "ROTATE_90",
                "TRANSVERSE",
                "ROTATE_270",
            ],
            start=2,
        )
    ),
)
def test_every_orientation_is_undone(format_name, orientation, stored):
    exif = Image.Exif()
    exif[274] = orientation
    assert_is_plain(
        prepared(saved(plain().transpose(Image.Transpose[stored]), format_name, exif=exif))
    )


@pytest.mark.parametrize(
    ("mode", "format_name"),
    [("CMYK", "JPEG"), ("P", "GIF"), ("LA", "PNG"), ("L", "BMP"), ("F", "TIFF")],
)
def test_every_colour_mode_is_read(mode, format_name):
    assert_is_plain(prepared(saved(plain().convert(mode), format_name)))


def test_sixteen_bit_greys_are_scaled_not_clipped():
    deep = Image.linear_gradient("L").convert("I").point(lambda v: v * 257).convert("I;16")
    assert prepared(saved(deep, "PNG")).getpixel((5, 128))[0] == pytest.approx(128, abs=2)


def test_white_lettering_on_nothing_stays_visible():
    image = Image.new("RGBA", (40, 40))
    ImageDraw.Draw(image).rectangle((10, 10, 30, 30), "white")
    flat = prepared(saved(image, "PNG")).convert("L")
    assert flat.getpixel((20, 20)) - flat.getpixel((2, 2)) > 150


def test_a_large_photo_is_scaled_and_loses_its_metadata_while_the_original_is_kept():
    exif = Image.Exif()
    exif[271] = "SecretCamera"
    data, blobs = saved(Image.new("RGB", (6000, 4000), "red"), "JPEG", exif=exif), MemoryBlobs()
    attachment = add(blobs, "big.jpg", io.BytesIO(data), 10**8)
    assert (attachment.width, attachment.height) == (MODEL_EDGE, 1024)
    assert b"SecretCamera" not in content_of(blobs, attachment, Rendition.FOR_MODEL)
    assert content_of(blobs, attachment, Rendition.ORIGINAL) == data


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("name", PICTURES)
def test_a_file_cut_in_half_is_called_damaged(name):
    data = (INPUTS / name).read_bytes()
    with pytest.raises(InglenookError, match=f"“{name}” is damaged"):
        prepare_picture(data[: len(data) // 2], name)


def test_an_absurd_size_is_refused_before_decoding():
    data = bytearray((INPUTS / "plain.png").read_bytes())
    data[16:24] = struct.pack(">II", 100_000, 100_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InglenookError, match="100,000 × 100,000 pixels"):
        prepare_picture(bytes(data), "huge.png")


def test_what_cannot_be_read_is_named_with_its_cause(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "big.png").write_bytes((INPUTS / "plain.png").read_bytes())
    (tmp_path / "album").mkdir()
    os.mkfifo(tmp_path / "pipe")
    causes = {
        "empty.png": "is empty",
        "big.png": "too large",
        "album": "is a folder",
        "pipe": "not an ordinary file",
        "gone.png": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(InglenookError, match=f"“{name}”.*{cause}"):
            add_file(MemoryBlobs(), tmp_path / name, limit=100)


def test_a_heic_that_holds_several_gives_its_main_picture():
    picture = prepare_picture((INPUTS / "two-images.heic").read_bytes(), "a")
    with Image.open(io.BytesIO(picture.for_model)) as image:
        red, green, _ = image.getpixel((768, 576))
    assert (picture.width, red > 180, green < 80) == (1536, True, True)
