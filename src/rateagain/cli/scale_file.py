"""An export's columns cannot hold its scale, so that lies beside it: `ratings.csv.scale`."""

from collections.abc import Sequence
from pathlib import Path

from rateagain.errors import InputError
from rateagain.progress import log

_USUAL = "1:5:1"
"""An import finds this one from any ratings on it."""


def pass_scale_on(scale: str, export: str | None) -> None:
    from rateagain.files.atomic import replacing

    if export is None:
        if scale != _USUAL:
            log.info("To import these ratings into a new database, give --scale %s.", scale)
    elif scale == _USUAL:
        _beside(export).unlink(missing_ok=True)  # An earlier export's.
    else:
        with replacing(_beside(export)) as temporary:
            temporary.write_text(f"{scale}\n", encoding="utf-8")
        log.info("Wrote the scale to %s. Keep the two together, for an import.", _beside(export))


def scale_beside(exports: Sequence[str]) -> str | None:
    from rateagain.data.scale import Scale

    for file in filter(Path.is_file, map(_beside, exports)):
        try:
            scale = Scale.of(file.read_text("utf-8-sig", "replace").strip())
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        log.info("Took the scale from %s.", file)
        return str(scale)
    return None


def _beside(export: str) -> Path:
    return Path(f"{export}.scale").expanduser()
