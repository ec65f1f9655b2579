"""Reads numbers and times from cells. A time is an int64: a number as it is, a date as Unix seconds."""

import polars as pl

from fofgraph.base.text import cited
from fofgraph.errors import Option
from fofgraph.graph.ids import PADDING
from fofgraph.readers.request import Request

NO_VALUE = ["", "NA", "N/A", "NULL", "null", "None", "NaN", "nan", "NaT", "\\N"]

_ISO = (
    *("%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d"),
    *("%Y-%m-%dT%H:%M%#z", "%Y-%m-%dT%H:%M"),
)
_DAYS = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y")
_NAMED_DAYS = ("%Y/%m/%d", "%d-%b-%y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_TWITTER = "%a %b %d %H:%M:%S %z %Y"
_EARLIEST_DATE = -(2**33)  # before this, a two-digit year has been taken for a whole one


def text_of(cells: pl.Series) -> pl.Series:
    """Without spaces around it, and empty where a cell is null or of a type that has no text."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.repeat("", len(cells), eager=True).alias(cells.name)
    return cells.cast(pl.String).str.strip_chars(PADDING).fill_null("")


def numbers_of(text: pl.Series) -> pl.Series:
    """Null where there is no number. A comma is the decimal mark, unless it may part thousands."""
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count():
        numbers = text.str.replace(r"^(-?[0-9]+),([0-9]{1,2}|[0-9]{4,})$|^(-?0),([0-9]+)$", "$1$3.$2$4")
    return numbers.cast(pl.Float64, strict=False).fill_nan(None)


def _dates(text: pl.Series, time_format: str) -> pl.Series:
    seconds = text.str.to_datetime(time_format, strict=False, time_unit="ms", time_zone="UTC").dt.epoch("s")
    return seconds if "%y" in time_format else seconds.set(seconds < _EARLIEST_DATE, None)


def seconds_of(times: pl.Series, time_format: str | None = None) -> pl.Series:
    """Null where there is no time, or none that can be read."""
    if times.dtype in (pl.Datetime, pl.Date):
        return times.dt.epoch("s")
    if times.dtype.is_numeric() and time_format is None:
        return (times if times.dtype.is_integer() else times.floor()).cast(pl.Int64, strict=False)
    text = text_of(times)
    return _dates(text, time_format) if time_format else _numbers_or_iso(text)


def _numbers_or_iso(text: pl.Series) -> pl.Series:
    seconds, blanks = text.cast(pl.Int64, strict=False), int(text.is_in(NO_VALUE).sum())
    if seconds.null_count() > blanks:
        seconds = seconds.fill_null(seconds_of(numbers_of(text)))
        text = text.str.replace(r" ?UTC$|\[[\w/]+\]$", "").str.replace(" ", "T", literal=True)
    for time_format in _ISO:
        if seconds.null_count() > blanks:
            seconds = seconds.fill_null(_dates(text, time_format))
    return seconds


def is_blank(cells: pl.Series) -> pl.Series:
    return text_of(cells).is_in(NO_VALUE)


def formats_for(sample: list[str]) -> list[str | None]:
    """The ways to read most of a sample that differ in their result. None is numbers and ISO 8601."""
    text = pl.Series(sample, dtype=pl.String)
    text = text.filter(~is_blank(text))
    if seconds_of(text).null_count() * 2 <= len(text):
        return [None]
    formats = (_TWITTER, *(day + clock for day in (*_DAYS, *_NAMED_DAYS) for clock in _CLOCKS))
    results = {time_format: seconds_of(text, time_format) for time_format in formats}
    fewest = min(len(text) // 2, *(seconds.null_count() for seconds in results.values()))
    best = {tuple(seconds): name for name, seconds in results.items() if seconds.null_count() == fewest}
    return list(best.values())


def time_format_of(request: Request, sample: list[str]) -> str | None:
    """The option, or else the one way to read the sample."""
    formats = [request.reading.time_format] if request.reading.time_format else formats_for(sample)
    if len(formats) != 1:
        raise request.refusal(
            "ambiguous_times",
            t"has times such as {cited(sample[0])}, which can be read in {'two ways' if formats else 'no known way'}; "
            t"give {Option('time_format')}, such as %d/%m/%Y",
        )
    return formats[0]
