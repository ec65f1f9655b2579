"""Several files, folders, pipes, personal exports, times and the account that is given of a reading."""

import io
import json
import os
import subprocess
import sys

import polars as pl
import pytest

from fofgraph.cli.terminal import as_typed
from fofgraph.errors import UsageError
from fofgraph.graph.graph import NO_TIME
from fofgraph.readers import read
from fofgraph.readers.options import Reading
from tests.readers.writers import written_by

MASTODON = "Account address,Show boosts,Notify on new posts,Languages\n"


def test_a_folder_gives_its_parts_and_not_their_markers(save, follows, tmp_path):
    save("target,source\nb,a\n", "out/part-0.csv")
    save("target,source\nc,b\n", "out/day=2/part-1.csv")
    for name in ("part-2.csv", "_SUCCESS"):
        save("", f"out/{name}")
    for name in (".part-0.csv.crc", "README.txt"):
        save("not follows", f"out/{name}")
    assert follows(tmp_path / "out") == "a>b b>c"


def test_numbers_in_one_file_are_the_same_users_in_another(save, follows):
    assert follows([save("1 2\n", "a"), save("2 x\n", "b"), save("[[1, 3]]", "c")]) == "1>2 1>3 2>x"


@pytest.mark.parametrize(
    ("first", "second", "flag"),
    [
        ("% sym unweighted\n1 2\n", "2 3\n", "--undirected"),
        ("followee,follower\nb,a\n", "c,b\n", "--source-column"),
        ("1 2 3\n2 4\n", "5 1 1\n5 2 1\n", "--input-format"),
    ],
)
def test_files_that_disagree_are_refused(save, refusal, first, second, flag):
    assert flag in refusal([save(first, "a"), save(second, "b")])


def test_standard_input_and_pipes(follows, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a b\n")))
    outlet, inlet = os.pipe()
    os.write(inlet, written_by(pl.DataFrame({"src": ["b"], "dst": ["c"]}).write_parquet))
    os.close(inlet)
    assert follows(["-", f"/dev/fd/{outlet}"]) == "a>b b>c"
    os.close(outlet)


def test_a_missing_file_is_named(refusal, tmp_path):
    assert refusal(tmp_path / "x=y[1].csv") == "There is no file x=y[1].csv; check the path."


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


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        *(("17", 17), ("-1.5", -2), ("1970-01-14", 13 * 86_400), ("1970-01-01 00:01", 60)),
        *(("1970-01-01T01:00:05.9+01:00", 5), ("1970-01-01T00:00:05Z", 5), ("1970-01-01 00:00:05 UTC", 5)),
        *(("1970-01-01 02:00:05+02", 5), ("Thu Jan 01 00:00:09 +0000 1970", 9)),
        *((day, 13 * 86_400) for day in ("14/01/1970", "1/14/1970", "1/14/70", "14.01.1970", "14 Jan 1970")),
    ],
)
def test_times_are_kept_as_numbers(save, cell, seconds):
    graph = read(save(f"from,to,created_at\na,b,{cell}\na,c,\n")).graph
    assert graph.times.tolist() == [seconds, NO_TIME]


def test_dates_that_can_be_read_two_ways_are_not_guessed(save, refusal):
    path = save("from,to,date\na,b,02/01/1970\n")
    assert read(path).graph.times is None
    assert "--time-format" in read(path).summary(as_typed)[1]
    assert "--time-format" in refusal(path, time_column="date")
    assert read(path, Reading(time_format="%d/%m/%Y")).graph.times.tolist() == [86_400]


def test_a_time_column_is_chosen_or_left_out(save, refusal):
    assert read(save("1 2 9 30\n1 2 9 20\n"), Reading(time_column="4")).graph.times.tolist() == [20]
    path = save("from,to,time\na,b,1\na,c,2\na,d,soon\n")
    assert "line 4: the time 'soon'" in refusal(path)
    assert read(path, Reading(time_column="none")).graph.times is None


def test_the_summary_says_how_a_file_was_read(save):
    path = save("to;from;time\na;b;1\na;b;2\nc;c;3\nd;;4\n")
    dataset = read(path, Reading(reverse=True, skip_bad_rows=True))
    assert dataset.sample == (("a", "b"), ("a", "b"), ("c", "c"))
    assert dataset.summary(as_typed) == [
        f"Read {path} as a semicolon-separated table: column 2 ('from') is followed by column 1 ('to'), "
        "with times from column 3 ('time').",
        "Directed: a follow goes one way (--undirected reads friendships).",
        "Found 3 users and 1 follow in 3 rows.",
        "Dropped 1 repeat, 1 self-follow, 1 bad row.",
    ]


def test_many_text_ids_keep_their_follows(save):
    users = pl.int_range(300_000, eager=True)
    pairs = pl.DataFrame({"source": users * 7 % 60_000, "target": users * 11 % 70_001})
    numeric = read(save(written_by(pairs.write_csv), "numbers")).graph
    named = pairs.select(("u" + pl.all().cast(pl.String).str.zfill(20)).name.keep())
    text = read([save(written_by(named.write_csv), "names")] * 2).graph
    assert text.follows.same_as(numeric.follows)
    assert text.ids[69_999] == f"u{69_999:020}"


@pytest.mark.parametrize("option", ["encoding", "input_format", "separator", "case"])
def test_an_unknown_value_is_wrong_usage(option):
    with pytest.raises(UsageError, match=option):
        Reading(**{option: "nonsense"})


def test_importing_the_readers_is_light():
    probe = (
        "import sys, fofgraph.readers; print(sorted({'polars', 'pyarrow', 'networkx'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "[]\n"
