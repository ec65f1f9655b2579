"""Times as int64: numbers as they are, dates as Unix seconds."""

import polars as pl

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


def _dates(text: pl.Series, time_format: str) -> pl.Series:
    seconds = text.str.to_datetime(time_format, strict=False, time_unit="ms", time_zone="UTC").dt.epoch("s")
    return seconds if "%y" in time_format else seconds.set(seconds < _EARLIEST_DATE, None)


def seconds_of(times: pl.Series, time_format: str | None = None) -> pl.Series:
    """Null where there is no time, or none that can be read."""
    if times.dtype in (pl.Datetime, pl.Date):
        return times.dt.epoch("s")
    if times.dtype.is_numeric() and time_format is None:
        return (times if times.dtype.is_integer() else times.floor()).cast(pl.Int64, strict=False)
    text = times.cast(pl.String).str.strip_chars()
    return _dates(text, time_format) if time_format else _numbers_or_iso(text)


def _numbers_or_iso(text: pl.Series) -> pl.Series:
    seconds, blanks = text.cast(pl.Int64, strict=False), int(is_blank(text).sum())
    if seconds.null_count() > blanks:
        decimals = text.str.replace(r"^(-?[0-9]+),([0-9]{1,2}|[0-9]{4,})$", "$1.$2")
        seconds = seconds.fill_null(seconds_of(decimals.cast(pl.Float64, strict=False)))
        text = text.str.replace(r" ?UTC$|\[[\w/]+\]$", "").str.replace(" ", "T", literal=True)
    for time_format in _ISO:
        if seconds.null_count() > blanks:
            seconds = seconds.fill_null(_dates(text, time_format))
    return seconds


def is_blank(times: pl.Series) -> pl.Series:
    return times.cast(pl.String).str.strip_chars().is_in(NO_VALUE).fill_null(True)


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
