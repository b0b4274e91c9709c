"""Times as people and programs write them, as seconds since 1970 in UTC."""

import logging

import polars as pl

from rateagain.data.arrays import Floats
from rateagain.data.glances import all_match, holds_any
from rateagain.errors import InputError
from rateagain.files import limits
from rateagain.files.numbers import as_numbers, is_blank
from rateagain.files.table import Table

_EARLIEST_EPOCH = 1e8  # March 1973: a smaller number is more likely a count than a time.
_LATEST_EPOCH = 1e11  # In seconds the year 5138, in milliseconds 1973.
_SPREADSHEET_1970, _SPREADSHEET_2100 = 25_569, 73_051
_DAY = 86_400
_CURE = (
    "Write times like 2024-12-31 18:30, describe them with --date-format, as in '%d/%m/%Y', "
    "or rename the column if it holds something else."
)
_DATE_LIKE = r"\d[-/.]\d+[-/.]\d|\d:\d\d|[A-Za-z]{3}.*\d{4}|\d-[A-Za-z]{3}-\d"

# Polars is several times faster without fractions of a second.
_ISO_ENDS = ("", "%.f", "%.f%#z")
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
_CLOCK = (
    r"(?:t|,? +(?:(?:at|um|à|a las|às|alle|om) +)?)"
    r"(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?"
    r" *(?:(?<half>[ap])\.?m\.?)? *(?:z|utc|gmt)? *"
    r"(?:(?<sign>[+-])(?<zone_hour>\d\d?):?(?<zone_minute>\d\d)?)?$"
)
# How the months' names start in English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTH_STARTS = (
    "jan jän ene gen, feb fev fév, mar mär mae mrz maa mrt, apr avr abr, may mai mag mei, "
    "jun juin giu, jul juil lug, aug aoû aou ago, sep set, oct okt out ott, nov, dec dez déc dic"
)
_MONTHS = {
    start: str(number)
    for number, starts in enumerate(_MONTH_STARTS.split(","), 1)
    for start in starts.split()
}
_YEAR = r"(?<year>\d{4}|\d\d)"
_DAY_OF_MONTH = r"(?<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_MONTH_NAME = rf"(?<month>{'|'.join(_MONTHS)})[a-zà-ü]*"
_CLEAR_DATES = (
    r"^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)$",
    r"^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)$",
    rf"^(?:[a-zà-ü-]+\.?,? +)?{_DAY_OF_MONTH}[-/. ]+(?:de )?{_MONTH_NAME}[-/., ]+(?:de )?{_YEAR}$",
    rf"^{_MONTH_NAME}[-/. ]+{_DAY_OF_MONTH}[-/., ]+{_YEAR}$",
)
_DAY_FIRST = rf"^(?<day>\d\d?)[-/.] ?(?<month>\d\d?)[-/.] ?{_YEAR}$"
_MONTH_FIRST = rf"^(?<month>\d\d?)[-/](?<day>\d\d?)[-/]{_YEAR}$"  # Nobody does so with points.
_COMPACT_DATE = r"^(?:19|20)\d\d[01]\d[0-3]\d$"


def times_in(table: Table, position: int, date_format: str | None) -> Floats:
    """A column as seconds, NaN where it is blank. A time without a zone is in UTC."""
    cells = table.column(position)
    if cells.dtype in (pl.Date, pl.Datetime):
        return _seconds(cells).to_numpy()
    if cells.dtype.is_nested() or cells.dtype in (pl.Duration, pl.Binary):
        raise InputError(f"{table.name}: {table.title(position)} holds {cells.dtype}. {_CURE}")
    if date_format == "%s":
        seconds = as_numbers(cells)
    elif date_format is not None:
        seconds = _formatted(cells, date_format)
    elif (uniform := _from_uniform_iso(cells)) is not None:
        seconds = uniform
    else:
        seconds = _from_numbers(table, position)
        is_text = cells.dtype == pl.String or cells.dtype.is_integer()
        if is_text and seconds.null_count() > cells.null_count():
            seconds = seconds.fill_null(_from_text(table, position))
    if _reaches_too_far(seconds):
        seconds = seconds.set((seconds.abs() >= _LATEST_EPOCH).fill_null(False), None)
    if seconds.has_nulls():
        problem = f"does not match {date_format!r}" if date_format else "is not a known time"
        table.refuse(seconds.is_null() & ~is_blank(cells), position, f"{{cell}} {problem}. {_CURE}")
    return seconds.to_numpy()


def holds_times(column: pl.Series) -> bool:
    """Whether most cells at the top of a column can be nothing but times."""
    if column.dtype.is_nested():
        return False
    cells = column.drop_nulls().head(limits.HEAD_ROWS).cast(pl.String)
    is_time = (as_numbers(cells) >= _EARLIEST_EPOCH).fill_null(cells.str.contains(_DATE_LIKE))
    return bool(is_time.sum() * 2 > len(cells))


def _reaches_too_far(seconds: pl.Series) -> bool:
    return bool((seconds >= _LATEST_EPOCH).any() or (seconds <= -_LATEST_EPOCH).any())


def _seconds(times: pl.Series) -> pl.Series:
    return times.dt.epoch("us") / 1e6


def _formatted(cells: pl.Series, date_format: str) -> pl.Series:
    text = cells.cast(pl.String)
    try:
        seconds = _seconds(text.str.to_datetime(date_format, strict=False))
        if seconds.null_count() == text.null_count():
            return seconds
        # A format that only settles the order of day and month need not spell out the clock.
        text = text.str.to_lowercase()
        days = text.str.replace(_CLOCK, "").str.to_datetime(date_format, strict=False)
        return seconds.fill_null(_seconds(days) + _time_of_day(text))
    except pl.exceptions.PolarsError:
        raise InputError(
            f"Cannot use the date format {date_format!r}. Write it like '%d/%m/%Y %H:%M'."
        ) from None


def _from_uniform_iso(cells: pl.Series) -> pl.Series | None:
    """What programs write, several times faster than `_from_text`."""
    if cells.dtype != pl.String or not all_match(cells, r"^[0-9]{4}-"):
        return None
    first = (cells.drop_nulls() if cells.has_nulls() else cells).head(1)
    clocks = [f"{gap}%H:%M:%S{end}" for gap in "T " if holds_any(first, gap) for end in _ISO_ENDS]
    if not clocks and (cells < "1").any():  # A form's date field writes the year 24 as 0024.
        return None
    for iso_format in [f"%Y-%m-%d{clock}" for clock in clocks or [""]]:
        if first.str.to_datetime(iso_format, strict=False).count():
            times = cells.str.to_datetime(iso_format, strict=False, cache=False)
            if times.count() == cells.count():
                return _seconds(times)
    return None


def _from_numbers(table: Table, position: int) -> pl.Series:
    cells = table.column(position)
    numbers = as_numbers(cells)
    values = (numbers.drop_nulls() if numbers.has_nulls() else numbers).to_numpy()
    if not len(values):
        return numbers
    if values.max() < _EARLIEST_EPOCH:
        title = table.title(position)
        if numbers.drop_nulls().cast(pl.Int64).cast(pl.String).str.contains(_COMPACT_DATE).all():
            return numbers.clear(len(numbers))
        if values.min() > _SPREADSHEET_1970 and values.max() < _SPREADSHEET_2100:
            table.note(f"took {title} as spreadsheet days. For seconds, give --date-format %s.")
            return ((numbers - _SPREADSHEET_1970) * _DAY).round(3)
        table.note(
            f"took the small numbers in {title} as seconds. "
            "If they count visits, name the column with --trial-column."
        )
    if cells.dtype == pl.String:
        table.refuse(
            cells.str.contains(r"^\d[.,]\d{1,5}E\+\d+$"),
            position,
            "a spreadsheet has rounded {cell}. Format the column as whole numbers and save again.",
        )
    for _finer_unit in ("ms", "us", "ns"):
        if not _reaches_too_far(numbers):
            break
        numbers = (numbers / 1000).zip_with(numbers.abs().fill_null(0) >= _LATEST_EPOCH, numbers)
    return numbers


def _from_text(table: Table, position: int) -> pl.Series:
    text = table.column(position).cast(pl.String).str.to_lowercase()
    text = text.str.replace_all(r"[\u00a0\u202f]", " ").str.replace(_WEEKDAY, "")
    dates = text.str.replace(_CLOCK, "")
    # A long file has few distinct days.
    distinct = dates.unique()
    days = _midnights(distinct, _order_of_day_and_month(table, position, dates, distinct))
    for pattern in _CLEAR_DATES:
        days = days.fill_null(_midnights(distinct, pattern))
    return dates.replace_strict(distinct, days, return_dtype=pl.Float64) + _time_of_day(text)


def _order_of_day_and_month(
    table: Table, position: int, dates: pl.Series, distinct: pl.Series
) -> str:
    """The one order that fits the column: a single 25/12/2024 settles it for every row."""
    day_first, month_first = _midnights(distinct, _DAY_FIRST), _midnights(distinct, _MONTH_FIRST)
    if day_first.null_count() != month_first.null_count():
        is_day_first = day_first.null_count() < month_first.null_count()
        order = "the day before the month" if is_day_first else "the month before the day"
        table.note(f"{table.title(position)} has {order}.", logging.INFO)
        return _DAY_FIRST if is_day_first else _MONTH_FIRST
    table.refuse(
        dates.is_in(distinct.filter(day_first != month_first).implode()),
        position,
        "{cell} is ambiguous: the day or the month may come first. Say which with --date-format, "
        "as in '%d/%m/%Y' or '%m/%d/%Y'.",
    )
    return _DAY_FIRST


def _midnights(dates: pl.Series, pattern: str) -> pl.Series:
    parts = dates.str.extract_groups(pattern).struct.unnest()
    month = pl.col("month").replace(_MONTHS)
    year = pl.col("year").cast(pl.Int32, strict=False)
    year = pl.when(year < 69).then(year + 2000).when(year < 100).then(year + 1900).otherwise(year)
    iso = pl.concat_str(year, month, "day", separator="-")
    return _seconds(parts.select(iso.str.to_date("%Y-%m-%d", strict=False)).to_series())


def _time_of_day(text: pl.Series) -> pl.Series:
    """Seconds since midnight in UTC: 0 without a clock, null for an impossible one."""
    hour, minute, second, zone_hour, zone_minute = (
        pl.col(part).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
        for part in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    half = pl.col("half")
    is_possible = (hour <= pl.when(half.is_null()).then(24).otherwise(12)) & (minute < 60)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    zone = (zone_hour * 60 + zone_minute) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    seconds = pl.when(is_possible & (second < 61)).then((hour * 60 + minute - zone) * 60 + second)
    return text.str.extract_groups(_CLOCK).struct.unnest().select(seconds).to_series()
