"""Reads the exports that hold one person's follows and do not name that person."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import polars as pl

from fofgraph.base.text import cited
from fofgraph.readers.part import Part, numbered
from fofgraph.readers.records import parse_json
from fofgraph.readers.source import Source

_ADDRESS = re.compile(r"@?\w[\w.-]*@(?:[\w-]+\.)+[A-Za-z]{2,}")
_TWITTER_KINDS = {"following": "follow", "follower": "follow", "blocking": "block", "muting": "dismiss"}


def _part(
    source: Source,
    format_name: str,
    owner: str | None,
    others: list[Any],
    first_line: int,
    unit: str,
    followers: bool = False,
) -> Part:
    request = source.request
    ids = pl.Series("source", [other if isinstance(other, str) else None for other in others], pl.String)
    if not request.pairs:
        return Part(format_name, "it lists the ids", [numbered(ids.to_frame(), first_line)], unit)
    if owner is None:
        raise request.refusal(
            "lists one person's follows without naming that person, and one such list cannot give suggestions, "
            "which come from whom their friends follow; give those of many people, each as OWNER=FILE"
        )
    own, other = ("target", "source") if followers else ("source", "target")
    pairs = ids.to_frame(other).with_columns(pl.lit(owner).alias(own))
    batches = [numbered(pairs, first_line), numbered(pl.DataFrame({"source": [owner]}))]
    direction = (
        "the accounts listed {verb} its owner" if followers else "its owner {verb} the accounts listed"
    )
    return Part(format_name, direction, batches, unit, owner=owner)


def _check_kind(source: Source, holds: str) -> None:
    if source.request.kind == "follow" and holds != "follow":
        raise source.request.refusal(
            f"lists accounts to {holds}, not follows; give it to `add {holds} --from`"
        )


def _address_in(path: Path | None) -> str | None:
    """From `ana@a.org.csv`, `ana@a.org_following_accounts.csv` or `ana@a.org/following_accounts.csv`."""
    if path is None:
        return None
    stem = re.sub(r"(?i)(?:[-_. ]following(?:_accounts)?)?\.csv(?:\.\w+)?$", "", path.name)
    return next(filter(_ADDRESS.fullmatch, [stem, path.resolve().parent.name]), None)


def read_mastodon(source: Source, owner: str | None) -> Part:
    """Also any list of ids, one a line, whose owner is given."""
    text = source.text()
    with source.request.parsing("a Mastodon export"):
        rows = list(
            csv.reader(
                io.StringIO(text, newline=""), delimiter=";" if ";" in text.partition("\n")[0] else ","
            )
        )
    headed = bool(rows) and "".join(rows[0][:1]).strip().lower() == "account address"
    if headed and "Hide notifications" in rows[0]:
        _check_kind(source, "dismiss")
    if not headed and (wide := next((row for row in rows if len(row) > 1 or "\t" in "".join(row)), None)):
        raise source.request.refusal(
            f"has rows like {cited(','.join(wide))}, not one account a line; give it without an owner"
        )
    accounts = [row[0].strip().removeprefix("@") for row in rows[headed:] if any(row)]
    owner = (owner or _address_in(source.path) or "").removeprefix("@") or None
    if owner and "@" not in owner and accounts and all(map(_ADDRESS.fullmatch, accounts)):
        raise source.request.refusal(
            f"names accounts like {cited(accounts[0])}, so others' lists will not match the owner "
            f"{cited(owner)}; give the whole address in OWNER=FILE"
        )
    return _part(source, "a Mastodon export", owner, accounts, 1 + headed, "row")


def _archive_entries(text: str) -> list[tuple[str, dict[str, Any]]]:
    """Of `window.YTD.following.part0 = [{"following": {...}}]`."""
    return [
        item
        for entry in parse_json(text.partition("=")[2].strip().removesuffix(";"))
        for item in entry.items()
    ]


def read_twitter(source: Source, owner: str | None) -> Part:
    with source.request.parsing("a Twitter archive"):
        entries = _archive_entries(source.text())
        accounts = [entry.get("accountId") for _, entry in entries]
        if owner is None and source.path and (account := source.path.with_name("account.js")).is_file():
            owner = str(_archive_entries(account.read_text("utf-8-sig"))[0][1]["accountId"])
    listed = entries[0][0] if entries else "following"
    if listed not in _TWITTER_KINDS:
        raise source.request.refusal(
            "is not the part of a Twitter archive that has the follows; give following.js"
        )
    _check_kind(source, _TWITTER_KINDS[listed])
    if owner is None and source.path:
        owner = _number_in(source.path)
    return _part(source, "a Twitter archive", owner, accounts, 1, "entry", followers=listed == "follower")


def _number_in(path: Path) -> str | None:
    """An account's number, from `12.js`, `12/following.js` or `12/data/following.js`."""
    folders = [folder.name for folder in path.resolve().parents[:2]]
    names = [re.sub(r"(?:[-_.]following)?\.js$", "", path.name), *folders[: 1 + (folders[0] == "data")]]
    return next((name for name in names if re.fullmatch("[1-9][0-9]*", name)), None)
