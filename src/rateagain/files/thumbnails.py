"""A picture file, made small enough for a page."""

from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageCms, ImageOps

MOST_PIXELS = 64_000_000
"""To decode. A JPEG that is not progressive is decoded at a fraction of its size."""

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
"""Whatever a file's name says, no other decoder sees it."""
_TALLEST = 3
"""In widths."""
_SIDEWAYS = (5, 6, 7, 8)
"""Values of the EXIF orientation."""


class Thumbnail(NamedTuple):
    content: bytes
    media_type: str


def thumbnail(path: Path, width: int) -> Thumbnail | None:
    """Upright, at most `width` wide, with no metadata but colour. None if huge or damaged."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            whole = image.width * image.height
            image.draft(None, (width, width))
            held = whole if image.info.get("progressive") else image.width * image.height
            if held > MOST_PIXELS:
                return None
            return _encoded(_shrunk(image, width), image.mode, image.info.get("icc_profile"))
    except Exception:  # Each decoder has its own errors for damage.
        return None


def _shrunk(image: Image.Image, width: int) -> Image.Image:
    image.load()  # This turns a TIFF upright by itself.
    is_sideways = image.getexif().get(0x0112) in _SIDEWAYS
    box = (_TALLEST * width, width) if is_sideways else (width, _TALLEST * width)
    if image.mode.startswith(("I", "F")):
        white = 1 if image.mode == "F" else 65535
        image = image.convert("F").point(lambda value: value * (255 / white)).convert("L")
    elif image.has_transparency_data and image.mode != "RGBA":
        image = image.convert("RGBA")
    elif image.mode not in ("RGB", "RGBA", "CMYK", "L"):
        image = image.convert("RGB")
    image.thumbnail(box, Image.Resampling.LANCZOS)
    return ImageOps.exif_transpose(image)


def _encoded(image: Image.Image, first_mode: str, profile: bytes | None) -> Thumbnail:
    if image.mode == "CMYK":
        image = _from_inks(image, profile)
    colours = profile if first_mode in ("RGB", "RGBA") else None
    kind = "webp" if image.mode == "RGBA" else "jpeg"
    content = BytesIO()
    image.info.clear()
    image.save(content, kind, quality=85, progressive=True, icc_profile=colours)
    return Thumbnail(content.getvalue(), f"image/{kind}")


def _from_inks(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        screen = ImageCms.createProfile("sRGB")
        try:
            inks = ImageCms.buildTransform(BytesIO(profile), screen, "CMYK", "RGB")
            return inks.apply(image)
        except ImageCms.PyCMSError:
            pass  # A wrong profile is no reason to show nothing.
    return image.convert("RGB")
