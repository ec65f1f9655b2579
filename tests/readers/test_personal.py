"""One person's lists of accounts, as their services export them."""

import json

import pytest

from fofgraph.errors import InputError
from fofgraph.readers import read_kind

MASTODON = "Account address,Show boosts,Notify on new posts,Languages\n"


def test_mastodon_exports_take_their_owners_from_names(save, follows):
    by_file = save(MASTODON + "bo@b.org,true,false,\n", "ana@a.social.csv")
    by_folder = save(MASTODON + 'cy@c.org,true,false,"en, de"\n', "bo@b.org/following_accounts.csv")
    given = save(MASTODON + "@ana@a.social,true,false,\n", "following_accounts.csv")
    expected = "ana@a.social>bo@b.org bo@b.org>cy@c.org cy@c.org>ana@a.social"
    assert follows([by_file, by_folder, f"@cy@c.org={given}"]) == expected


def archive(part, *entries):
    return (
        f"window.YTD.{part}.part0 = {json.dumps([{part: {'accountId': each}} for each in entries], indent=2)}"
    )


def test_twitter_archives_take_their_owners_from_account_js(save, follows, tmp_path):
    for name, owner, followed in (("ana", "1", "2"), ("bo", "2", "3")):
        save(archive("account", owner), f"all/{name}/data/account.js")
        save(archive("following", followed), f"all/{name}/data/following.js")
    assert follows([tmp_path / "all", save(archive("follower", "4"), "3/follower.js")]) == "1>2 2>3 4>3"


def test_one_personal_export_cannot_give_suggestions(save, refusal):
    path = save(MASTODON + "bo@b.org,true,false,\n", "following_accounts.csv")
    assert "without naming that person" in refusal(path)
    assert "'ana@a.org' alone" in refusal(f"ana@a.org={path}")


def test_an_owner_who_is_followed_under_a_longer_name_is_refused(save, refusal):
    ana, bo = (save(f"{MASTODON}{other}@x.org,true,false,\n", other) for other in ("bo", "cy"))
    assert "'bo@x.org'" in refusal([f"ana={ana}", f"bo={bo}"])


def instagram(*users):
    return [
        {"title": "", "string_list_data": [{"href": "", "value": user, "timestamp": 1}]} for user in users
    ]


def github(*users):
    return [{"login": user, "id": 7, "node_id": "x", "following_url": "", "type": "User"} for user in users]


def bluesky(*users):
    return [{"did": f"did:plc:{user}", "handle": user, "displayName": user.title()} for user in users]


@pytest.mark.parametrize(
    ("name", "document", "expected"),
    [
        ("following.json", {"relationships_following": instagram("bo", "cy")}, "ana>bo ana>cy"),
        (
            "new.json",
            {"relationships_following": [{"title": "bo", "string_list_data": [{"href": ""}]}]},
            "ana>bo",
        ),
        ("followers_1.json", instagram("bo"), "bo>ana"),
        ("following.json", github("bo", "cy"), "ana>bo ana>cy"),
        ("followers.json", github("bo"), "bo>ana"),
        ("f.json", {"subject": bluesky("ana")[0], "follows": bluesky("bo"), "cursor": "3"}, "ana>bo"),
        ("f.json", {"subject": bluesky("ana")[0], "followers": bluesky("bo")}, "bo>ana"),
        ("f.json", {"followers": ["bo", "cy"]}, "bo>ana cy>ana"),
        ("f.json", {"following": ["bo"], "followers": ["cy"]}, "ana>bo cy>ana"),
        ("f.json", ["bo"], "ana>bo"),
        ("f.json", [], "ana"),
    ],
)
def test_a_list_in_json_is_read_with_its_owner(save, follows, name, document, expected):
    path = save(json.dumps(document, indent=1), name)
    assert follows([f"ana={path}", save("x y\n")]).replace(" x>y", "").replace("x>y ", "") == expected


@pytest.mark.parametrize(
    "document", [{"followers": ["bo"]}, github("bo"), {"relationships_following": instagram("bo")}]
)
def test_a_list_in_json_needs_an_owner(save, refusal, document):
    assert "OWNER=FILE" in refusal(save(json.dumps(document)))


def test_bluesky_names_the_owner_itself(save, follows):
    record = {"uri": "at://did:plc:a/app.bsky.graph.follow/3k", "value": {"subject": "did:plc:b"}}
    documents = [{"records": [record]}, {"subject": bluesky("ana")[0], "follows": bluesky("bo")}]
    paths = [save(json.dumps(document), str(number)) for number, document in enumerate(documents)]
    assert follows(paths) == "ana>bo did:plc:a>did:plc:b"


@pytest.mark.parametrize("row", ["{}\n", "{},true\r\n", '\ufeff"{}"\n\n', "@{}"])
def test_a_mastodon_export_needs_no_header(save, follows, tmp_path, row):
    save(row.format("bo@b.org"), "all/ana@a.org/following_accounts.csv")
    save(row.format("cy@c.org"), "all/bo@b.org/following_accounts.csv")
    save(row.format("troll@c.org"), "all/bo@b.org/blocked_accounts.csv")
    assert follows(tmp_path / "all") == "ana@a.org>bo@b.org bo@b.org>cy@c.org"
    assert list(read_kind("block", tmp_path / "all").graph.ids) == ["bo@b.org", "troll@c.org"]


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("blocked_accounts.csv", "troll@c.org\n", "block"),
        ("muted_accounts.csv", "loud@c.org\n", "dismiss"),
        ("list.csv", "Account address,Hide notifications\nloud@c.org,true\n", "dismiss"),
        ("blocked_domains.csv", "spam.example\n", "avoid"),
        ("list.json", json.dumps({"relationships_blocked_users": instagram("troll")}), "block"),
        ("list.json", json.dumps({"relationships_follow_requests_sent": instagram("shy")}), "dismiss"),
        ("list.json", json.dumps({"mutes": bluesky("loud")}), "dismiss"),
        ("list.js", archive("blocking", "9"), "block"),
    ],
)
def test_a_list_of_blocks_or_mutes_is_never_follows(save, refusal, name, text, kind):
    given = f"ana@a.org={save(text, name)}"
    assert f"`fofgraph add {kind} --from`" in refusal([given, save("x y\n")], keep="all")
    assert read_kind(kind, given).graph.counts()[kind] == 1


def test_domains_are_not_taken_for_accounts(save):
    path = save("spam.example\n", "ana@a.org/blocked_domains.csv")
    assert list(read_kind("avoid", path).graph.ids) == ["ana@a.org"]
    with pytest.raises(InputError, match="avoid"):
        read_kind("block", path)
