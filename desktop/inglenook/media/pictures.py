"""Any picture, made into one that every vision model reads rightly.

Ollama ignores EXIF rotation, turns transparency black, and crashes on several formats.
"""

import io
from dataclasses import dataclass

import pi_heif
from PIL import Image, ImageOps, ImageStat

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr

MAX_PIXELS = 250_000_000  # above the 200 megapixels of the largest phone cameras
# Only a plain JPEG can be decoded small. With these limits, no other takes over 1 GB.
_PROGRESSIVE_PIXELS, _WHOLE_PIXELS = 130_000_000, 80_000_000
_COSTLY_PIXELS = {
    "HEIF": 66_000_000,
    "AVIF": 50_000_000,
    "WEBP": 50_000_000,
    "JPEG2000": 36_000_000,
}
MODEL_EDGE = 1536  # vision encoders scale to less than this themselves
THUMBNAIL_EDGE = 480
_PIXELS_FOR_PRINT, _PIXELS_FOR_A_PART = 13_000_000, 50_000_000
# Named, because some of Pillow's other readers run outside programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP", "JPEG2000")
_PHOTO_FORMATS = ("JPEG", "MPO", "HEIF", "AVIF")

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS takes its place, with a clearer message

Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of a picture


@dataclass(frozen=True, slots=True)
class Picture:
    for_model: bytes  # PNG or JPEG
    thumbnail: bytes
    width: int
    height: int


def is_picture(head: bytes) -> bool:
    """By a file's first bytes."""
    Image.init()
    return any((accepts := Image.OPEN[name][1]) and accepts(head[:16]) for name in _FORMATS)


def prepare_picture(data: bytes, name: str, frame: int | None = None) -> Picture:
    """Raises InglenookError, naming the file, if it is not a whole picture."""
    image, is_photo = _decoded(data, name, frame, MODEL_EDGE)
    thumbnail = image.copy()
    thumbnail.thumbnail((THUMBNAIL_EDGE, THUMBNAIL_EDGE))
    return Picture(_encoded(image, is_photo), _encoded(thumbnail, is_photo), *image.size)


def in_detail(data: bytes, name: str, frame: int | None = None) -> Image.Image:
    """Upright, and large enough for its smallest print."""
    return _decoded(data, name, frame, None)[0]


def for_model(image: Image.Image) -> bytes:
    return _encoded(_scaled(image.copy(), MODEL_EDGE), is_photo=False)


def part_of(data: bytes, name: str, box: Box) -> bytes:
    """With all its pixels."""
    image, is_photo = _decoded(data, name, None, None, _PIXELS_FOR_A_PART)
    left, top, right, bottom = (round(a * b) for a, b in zip(box, image.size * 2, strict=True))
    return _encoded(image.crop((left, top, max(right, left + 1), max(bottom, top + 1))), is_photo)


def _decoded(
    data: bytes, name: str, frame: int | None, edge: int | None, pixels: int = _PIXELS_FOR_PRINT
) -> tuple[Image.Image, bool]:
    """With whether it is a photo. It is held to the `edge`, or else to so many `pixels`."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as source:
            if frame is not None:
                source.seek(frame)
            if source.width * source.height > (most := _most_pixels(source)):
                raise InglenookError(
                    tr(
                        "“{name}” is too large: {width:,} × {height:,} pixels, and the limit for "
                        "its kind is {most} megapixels. Attach a smaller copy.",
                        name=name,
                        width=source.width,
                        height=source.height,
                        most=most // 1000000,
                    )
                )
            is_photo = source.format in _PHOTO_FORMATS
            edge = edge or int(max(source.size) * (pixels / (source.width * source.height)) ** 0.5)
            image = _scaled(source, edge)
            ImageOps.exif_transpose(image, in_place=True)
            image = _flattened(image)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InglenookError(
            tr("“{name}” is damaged or cut short. Save or download it again.", name=name)
        ) from error
    return image, is_photo


def at_least(data: bytes, side: int) -> bytes:
    """A prepared picture, enlarged and then padded until no side is shorter."""
    with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
        if min(image.size) >= side:
            return data
        scale = min(side / min(image.size), MODEL_EDGE / max(image.size))
        size = (max(round(image.width * scale), side), max(round(image.height * scale), side))
        return _encoded(ImageOps.pad(image, size, color="white"), is_photo=False)


def _most_pixels(image: Image.Image) -> int:
    if image.format in ("JPEG", "MPO"):
        return _PROGRESSIVE_PIXELS if image.info.get("progressive") else MAX_PIXELS
    return _COSTLY_PIXELS.get(image.format or "", _WHOLE_PIXELS)


def _scaled(image: Image.Image, edge: int) -> Image.Image:
    if image.format == "HEIF":  # its reader would decode again into the smaller picture
        image = image.copy()
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(image, edge)
    elif image.mode == "1":
        image = image.convert("L")
    elif image.mode in ("P", "PA") or "transparency" in image.info:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((edge, edge), Image.Resampling.LANCZOS)
    image.load()
    return image


def _eight_bit(image: Image.Image, edge: int) -> Image.Image:
    """Pillow clips deep greys to white when it converts them, so scale them first."""
    deep = image.convert("F")
    deep.thumbnail((edge, edge), Image.Resampling.LANCZOS)
    peak = deep.getextrema()[1]
    assert isinstance(peak, float | int)
    return deep.point(lambda value: value * (255 / (peak or 1))).convert("L")


def _flattened(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    # White lettering on nothing would vanish on a white ground.
    is_pale = alpha.getbbox() and ImageStat.Stat(image.convert("L"), alpha).mean[0] > 235
    ground = Image.new("RGB", image.size, "#303030" if is_pale else "white")
    ground.paste(image, mask=alpha)
    return ground


def _encoded(image: Image.Image, is_photo: bool) -> bytes:
    image.info.clear()  # the place and time of a photo are not for the model
    output = io.BytesIO()
    if is_photo:
        image.save(output, "JPEG", quality=90)
    else:
        image.save(output, "PNG", compress_level=3)
    return output.getvalue()
