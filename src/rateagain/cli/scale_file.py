"""An export's columns cannot hold its scale, so that lies beside it: `ratings.csv.scale`."""

import hashlib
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
    elif scale != _USUAL or _beside(export).exists():  # An earlier export's would mislead.
        with replacing(_beside(export)) as temporary:
            temporary.write_text(f"{scale}\n{_seal(export)}\n", encoding="utf-8")
        log.info("Wrote the scale to %s. Keep the two together, for an import.", _beside(export))


def scale_beside(exports: Sequence[str]) -> str | None:
    sealed = [export for export in exports if _beside(export).is_file() and _file(export).is_file()]
    files = {_scale_of(export): _beside(export) for export in sealed}
    if len(files) > 1:
        named = " and ".join(f"{file} has {scale}" for scale, file in files.items())
        raise InputError(f"The scales differ: {named}. Give the one to use with --scale.")
    for scale, file in files.items():
        log.info("Took the scale from %s.", file)
        return scale
    return None


def _scale_of(export: str) -> str:
    from rateagain.data.scale import Scale

    file = _beside(export)
    scale, _, seal = file.read_text("utf-8-sig", "replace").strip().partition("\n")
    try:
        scale = str(Scale.of(scale))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if seal and seal != _seal(export):
        raise InputError(
            f"{export} has changed since {file} was written. If its scale is still {scale}, "
            f"give --scale {scale}. If not, give another, or remove {file}."
        )
    return scale


def _seal(export: str) -> str:
    with _file(export).open("rb") as stream:
        return f"sha256 {hashlib.file_digest(stream, 'sha256').hexdigest()}"


def _file(export: str) -> Path:
    return Path(export).expanduser()


def _beside(export: str) -> Path:
    return _file(f"{export}.scale")
