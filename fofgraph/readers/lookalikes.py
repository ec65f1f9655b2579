"""Refuses ids that are probably one user written in two ways."""

import polars as pl

from fofgraph.errors import InputError
from fofgraph.model.ids import Ids
from fofgraph.readers.part import shown

_REFORMATTED = r"^[0-9]+\.0+$|^[0-9]{1,3}(?:,[0-9]{3})+$"


def check_case(ids: Ids) -> None:
    text = ids.text.tobytes()
    if text.isascii() and text == text.lower():
        return
    users = ids.to_series()
    folded = users.str.to_lowercase()
    if (clash := folded.is_duplicated()).any():
        first, second = users.filter(folded == folded.filter(clash)[0]).head(2)
        raise InputError(
            f"The ids {shown(first)} and {shown(second)} differ only by case; give --case fold "
            "if they are one user, or --case keep if they are two."
        )


def check_numbers(ids: Ids) -> None:
    """Such as 12 beside 12.0, which is what pandas writes for a column with a gap in it."""
    text = ids.text.tobytes()
    if b".0" not in text and b"," not in text:
        return
    users = ids.to_series()
    reformatted = users.filter(users.str.contains(_REFORMATTED))
    plain = reformatted.str.replace_all(r"\.0+$|,", "")
    if len(twins := pl.DataFrame([reformatted, plain.alias("plain")]).filter(plain.is_in(users.implode()))):
        odd, number = twins.row(0)
        raise InputError(
            f"The ids {odd} and {number} look like one number written in two ways; write it in one, "
            "or give --case keep if they are two users."
        )
