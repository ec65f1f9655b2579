"""Parses the exports that hold one person's list of accounts, most of which do not name that person."""

import csv
import io
import re
from typing import Any

import polars as pl

from fofgraph.base.text import cited
from fofgraph.readers.detect.format import ADDRESS
from fofgraph.readers.detect.names import name_of, named_pairs, twin_pair
from fofgraph.readers.detect.words import kind_named
from fofgraph.readers.formats.frames import frame_table
from fofgraph.readers.formats.records import column_of, flat, parse_json
from fofgraph.readers.layout import Table
from fofgraph.readers.source import Source

_LISTS = r"(?:relationships_\w+|follow(?:s|ing|ers)|friends|block(?:s|ed|ing)|mut(?:es|ed|ing))"
_ACCOUNT_KEYS = ("login", "handle", "username", "acct", "screen_name", "value.subject", "did", "id", "0")


def _table(source: Source, format_name: str, owner: str | None, lists: dict[str, list[Any]]) -> Table:
    """The lists go by what the export calls them; the file's name says it otherwise."""
    request, name = source.request, source.path.name if source.path else ""
    lists = {(title or name).lower(): accounts for title, accounts in lists.items()}
    holds = next(filter(None, map(kind_named, lists)), None)
    if not request.pairs:
        listed = column_of("0", [account for accounts in lists.values() for account in accounts])
        return frame_table(format_name, listed.to_frame(), ids=(0, None))
    if owner is None and (holds is None or request.kind != "follow"):
        many = ", and those of many people, since suggestions come from whom their friends follow"
        raise request.refusal(
            "needs_owner",
            "lists one person's accounts without naming that person; give it as OWNER=FILE"
            + many * (request.kind == "follow"),
        )
    pairs, ways = [], []
    for title, accounts in lists.items():
        back = re.search("follower|followed_by", title)
        pairs += [(account, owner) if back else (owner, account) for account in accounts]
        ways.append(
            "the accounts listed {verb} its owner" if back else "its owner {verb} the accounts listed"
        )
    return frame_table(
        format_name,
        pl.DataFrame([column_of(str(side), [pair[side] for pair in pairs]) for side in (0, 1)]),
        unit="entry",
        ids=(0, 1),
        direction=" and ".join(ways),
        holds=holds,
        owner=owner or "",
        nodes=pl.DataFrame({"id": [owner]}),
    )


def _owner(source: Source, pattern: str) -> str | None:
    """As given, or from `OWNER.csv`, `OWNER_following.csv`, `OWNER/following.csv` or `OWNER/data/following.js`."""
    if source.owner or not source.path:
        return source.owner
    ending = (
        r"(?i)(?:[-_. ](?:following|followers|blocked|muted)(?:_accounts|_domains)?)?\.(?:csv|js)(?:\.\w+)?$"
    )
    folders = [folder.name for folder in source.path.resolve().parents[:2]]
    names = [re.sub(ending, "", source.path.name), *folders[: 1 + (folders[0] == "data")]]
    return next((name for name in names if re.fullmatch(pattern, name)), None)


def read_mastodon(source: Source) -> Table:
    """Also any list of ids, one a line, whose owner is given."""
    request, text = source.request, source.text()
    with request.parsing("a Mastodon export"):
        marks = re.findall("[,;\t]", text.partition("\n")[0])
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=[*marks, ","][0], skipinitialspace=True)
        rows = [row for row in reader if "".join(row).strip()]
    header = (
        rows.pop(0) if rows and (name_of(rows[0][0]).is_person or rows[0][0] in ("domain", "#domain")) else []
    )
    headed = "".join(header[:1]).strip().lower() == "account address"
    for row in () if headed else [header, *rows]:
        if not re.fullmatch("(?i)true|false|", "".join(row[1:2]).strip()) or "\t" in "".join(row):
            raise request.refusal(
                "needless_owner",
                f"has rows like {cited(','.join(row))}, not one account a line; give it without an owner",
            )
    accounts = [row[0].strip().removeprefix("@") for row in rows]
    owner = (_owner(source, ADDRESS) or "").removeprefix("@") or None
    if (
        owner
        and "@" not in owner
        and accounts
        and all(re.fullmatch(ADDRESS, account) for account in accounts)
    ):
        raise request.refusal(
            "short_owner",
            f"names accounts like {cited(accounts[0])}, so others' lists will not match the owner "
            f"{cited(owner)}; give the whole address in OWNER=FILE",
        )
    muted = "hide notifications" in map(str.lower, header)
    return _table(source, "a Mastodon export", owner, {"mutes" * muted: accounts})


def _archive_entries(text: str) -> list[tuple[str, dict[str, Any]]]:
    """Of `window.YTD.following.part0 = [{"following": {...}}]`."""
    return [
        item
        for entry in parse_json(text.partition("=")[2].strip().removesuffix(";"))
        for item in entry.items()
    ]


def read_twitter(source: Source) -> Table:
    with source.request.parsing("a Twitter archive"):
        entries, owner = _archive_entries(source.text()), source.owner
        accounts = [entry.get("accountId") for _, entry in entries]
        if owner is None and source.path and (account := source.path.with_name("account.js")).is_file():
            owner = str(_archive_entries(account.read_text("utf-8-sig"))[0][1]["accountId"])
    if (title := entries[0][0] if entries else "following") not in (
        "following",
        "follower",
        "blocking",
        "muting",
    ):
        raise source.request.refusal(
            "no_table", "is not the part of a Twitter archive that has the follows; give following.js"
        )
    return _table(source, "a Twitter archive", owner or _owner(source, "[1-9][0-9]*"), {title: accounts})


def _account(entry: Any, by_did: bool) -> Any:
    # Instagram, whose newer exports have only a title.
    if isinstance(entry, dict) and "string_list_data" in entry:
        return next(
            (each["value"] for each in entry["string_list_data"] if "value" in each), entry.get("title")
        )
    record = flat(entry)
    if by_did or record.get("handle") == "handle.invalid":  # Bluesky
        record.pop("handle", None)
    return next((record[key] for key in _ACCOUNT_KEYS if key in record), None)


def personal_json(source: Source, document: Any) -> Table | None:
    """One person's lists, as Instagram exports them or the APIs of Bluesky, GitHub and Mastodon give them."""
    owner, lists = source.owner, {"": document} if isinstance(document, list) else {}
    if isinstance(document, dict):
        lists = {key: value for key, value in document.items() if isinstance(value, list)}
        records = lists.get("records") or [None]
        if uri := re.match(r"at://(.+)/app\.bsky\.graph\.(\w+)/", str(flat(records[0]).get("uri"))):
            owner, lists = owner or uri[1], {f"{uri[2]}s": records}
        if not all(re.fullmatch(_LISTS, title) or (owner and title in ("data", "users")) for title in lists):
            return None
        about = {key: value for key, value in document.items() if isinstance(value, str)}
        owner = owner or _account(document.get("subject") or document.get("user") or about, by_did=False)
    first = flat(next((entries[0] for entries in lists.values() if entries), None))
    known = not {"string_list_data", "following_url", "value.subject", "did", "acct"}.isdisjoint(first)
    listed = known or ((owner or any(lists)) and not {*first}.isdisjoint(_ACCOUNT_KEYS))
    pairs = named_pairs([*first]) or twin_pair([*first]) or "1" in first
    if not (lists and listed) or pairs or source.request.kind == "profile":
        return None
    by_did = str(owner).startswith("did:")
    accounts = {title: [_account(entry, by_did) for entry in entries] for title, entries in lists.items()}
    return _table(source, "one person's list in JSON", owner, accounts)
