"""A site's accent colour, shaded until it can be read in each theme (WCAG 2, level AA)."""

import colorsys
import re

from rateagain.errors import InputError

Colour = tuple[float, float, float]

LIGHT_WALL, DARK_WALL = "#ebe7df", "#2a2825"
"""Each theme's surface on which the accent is hardest to read."""
_LEAST_CONTRAST = 4.6  # AA asks for 4.5, and rounding to hexadecimal costs a little.


def channels_of(colour: str) -> Colour:
    digits = colour.strip().removeprefix("#")
    if not re.fullmatch(r"[0-9a-fA-F]{3}|[0-9a-fA-F]{6}", digits):
        raise InputError(f"Cannot read the accent colour {colour!r}. Write it as in '#9a3b26'.")
    red, green, blue = bytes.fromhex(
        digits if len(digits) == 6 else re.sub(".", r"\g<0>" * 2, digits)
    )
    return red / 255, green / 255, blue / 255


def contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def readable(accent: str, wall: str) -> str:
    """The nearest shade of `accent` that stands out from `wall`."""
    behind = channels_of(wall)
    hue, lightness, saturation = colorsys.rgb_to_hls(*channels_of(accent))
    end = 0 if _luminance(behind) > 0.5 else 1
    shades = (
        colorsys.hls_to_rgb(hue, lightness + (end - lightness) * step / 100, saturation)
        for step in range(101)
    )
    shade = next(each for each in shades if contrast(each, behind) >= _LEAST_CONTRAST)
    return "#" + bytes(round(255 * channel) for channel in shade).hex()


def accent_styles(accent: str) -> str:
    light, dark = (
        f":root {{ --wall: {wall}; --accent: {readable(accent, wall)}; }}"
        for wall in (LIGHT_WALL, DARK_WALL)
    )
    return f"{light}\n@media (prefers-color-scheme: dark) {{ {dark} }}\n"


def _luminance(colour: Colour) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
