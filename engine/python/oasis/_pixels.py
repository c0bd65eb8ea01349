"""Any picture to the upright, opaque, 8-bit pixels that the engine takes."""

import io
import mmap
import os
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, TypeAlias

from PIL import ExifTags, Image, ImageChops, ImageStat

from .errors import ImageError

_HUGE_PAGE = 2 << 20

# By EXIF orientation. Pillow's exif_transpose() rewrites the EXIF, and fails on any mistyped tag.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Array(Protocol):
    def __array__(self) -> Any: ...


Picture: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | Image.Image | Array


class Pixels(NamedTuple):
    data: bytes | memoryview  # grey, RGB or RGBX
    width: int
    height: int


def pixels_of(picture: Picture) -> Pixels:
    if isinstance(picture, str | os.PathLike | bytes | bytearray | memoryview | Image.Image):
        try:
            return _from_image(picture) if isinstance(picture, Image.Image) else _decode(picture)
        except Image.UnidentifiedImageError as error:
            raise ImageError("invalid image: not in a format that Pillow knows") from error
        except Exception as error:  # Pillow's decoders raise many kinds on a damaged file
            raise ImageError(f"invalid image: {error}") from error
    if hasattr(picture, "__array__"):
        return _from_array(picture)
    raise TypeError(
        f"a picture is a path, bytes, a Pillow image or an array, not {type(picture).__name__}"
    )


def _decode(file: str | os.PathLike[str] | bytes | bytearray | memoryview) -> Pixels:
    Image.init()
    formats = [name for name in Image.ID if name != "EPS"]  # a program, which Ghostscript would run
    source = file if isinstance(file, str | os.PathLike) else io.BytesIO(file)
    with Image.open(source, formats=formats) as image:
        if image.format in ("JPEG", "MPO") and image.mode == "RGB":
            return _decode_in_place(image)
        return _from_image(image)


def _view(memory: memoryview, size: tuple[int, int]) -> Any:
    return Image.frombuffer("RGBX", size, memory, "raw", "RGBX", 0, 1).im  # type: ignore[arg-type]


def _decode_in_place(image: Image.Image) -> Pixels:
    """Into memory of ours, since copying out of Pillow's would take half as long again."""
    length = 4 * image.width * image.height
    pages = mmap.mmap(-1, length + -length % _HUGE_PAGE, mmap.MAP_PRIVATE)
    with suppress(OSError):  # Linux may be built without them
        pages.madvise(mmap.MADV_HUGEPAGE)
    memory = memoryview(pages)[:length]
    target = image.im = _view(memory, image.size)
    image.load()
    if image.im is not target:
        return _from_image(image)
    if (turn := _turn(image)) is not None:
        image = image.transpose(turn)
        _view(memory, image.size).paste(image.im, (0, 0, *image.size))
    return Pixels(memory, *image.size)


def _turn(image: Image.Image) -> Image.Transpose | None:
    try:
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged EXIF does not harm the pixels
        return None


def _from_image(image: Image.Image) -> Pixels:
    image.load()
    if (turn := _turn(image)) is not None:
        image = image.transpose(turn)
    if image.mode == "F":
        raise ValueError("floating-point pixels have no fixed range; convert them to 8 bits")
    if image.mode.startswith("I"):  # 16 bits, which convert() alone would clip
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    if image.has_transparency_data:
        image = _made_opaque(image.convert("RGBA"))
    if image.mode not in ("L", "RGB"):
        image = image.convert("RGB")
    return Pixels(image.tobytes(), *image.size)


def _made_opaque(image: Image.Image) -> Image.Image:
    """On white, as the command has it, unless what shows is so light that it would vanish."""
    alpha = image.getchannel("A")
    light = ImageStat.Stat(ImageChops.multiply(image.getchannel("G"), alpha)).sum[0]
    is_light = 255 * light > 220 * ImageStat.Stat(alpha).sum[0]
    ground = Image.new("RGB", image.size, "black" if is_light else "white")
    ground.paste(image, mask=alpha)
    return ground


def _from_array(given: Array) -> Pixels:
    import numpy  # whoever has an array has it

    array = numpy.ascontiguousarray(given)
    if array.dtype != numpy.uint8:
        raise ImageError(f"invalid image: an array must be of uint8, not {array.dtype}")
    if array.ndim < 2 or array.shape[2:] not in [(), (1,), (3,), (4,)] or not array.size:
        raise ImageError(
            "invalid image: an array's shape must be (height, width) or (height, width, channels), "
            f"with 1, 3 or 4 channels, not {array.shape}"
        )
    if array.shape[2:] == (4,):
        return _from_image(Image.fromarray(array))
    return Pixels(array.data, width=array.shape[1], height=array.shape[0])
