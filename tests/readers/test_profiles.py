"""Tables of profiles and of avoided groups."""

from datetime import UTC, datetime

import polars as pl
import pytest

from fofgraph.errors import InputError
from fofgraph.readers import read, read_kind
from fofgraph.readers.options import Reading
from tests.readers.writers import workbook, written_by

DAY = datetime(2024, 1, 14, tzinfo=UTC)
PEOPLE = pl.DataFrame(
    {"name": ["Ana", "Bo"], "id": [1, 2], "age": [31, None], "bot": [False, True], "at": [DAY, None]}
)


def profiles(users, follows=((1, 2),), **options):
    graph = read(follows, Reading(users=users, **options)).graph
    return {user: graph.profiles.of(number) for number, user in enumerate(graph.ids)}


@pytest.mark.parametrize(
    "data",
    [
        *(
            PEOPLE,
            PEOPLE.to_arrow(),
            PEOPLE.to_pandas(),
            PEOPLE.to_pandas().set_index("id"),
            PEOPLE.to_dicts(),
        ),
        {row.pop("id"): row for row in PEOPLE.to_dicts()},
        *(written_by(getattr(PEOPLE, f"write_{form}")) for form in ("csv", "json", "ndjson", "parquet")),
        PEOPLE.to_pandas().to_csv(sep="\t").encode(),
        b"Members\n\nName;ID;age;bot;at\nAna;1;31;no;14.01.2024\nBo;2;NA;yes;\n",
        workbook(s=[PEOPLE.columns, ["Ana", 1, 31, False, datetime(2024, 1, 14)], ["Bo", 2, None, True]]),
    ],
    ids=lambda data: repr(data[:12]) if isinstance(data, bytes) else type(data).__name__,
)
def test_profiles_come_from_any_table(save, data):
    assert profiles(save(data) if isinstance(data, bytes) else data) == {
        "1": {"name": "Ana", "age": 31, "bot": False, "at": DAY},
        "2": {"name": "Bo", "bot": True},
    }


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("-3", "0.5"), (-3, 0.5)),
        (("1.2005E+03", "2.5e-1"), (1200.5, 0.25)),
        (("1,5", "2"), (1.5, 2)),
        (("007", "7"), ("007", "7")),
        (("1" * 18, "7"), ("1" * 18, "7")),
        (("+3361", "1e3"), ("+3361", "1e3")),
        (("no", "sv"), ("no", "sv")),
        (("NA", "EU"), ("NA", "EU")),
        (("F", "F"), ("F", "F")),
        (("t", "f"), (True, False)),
    ],
)
def test_a_column_has_one_type(save, cells, expected):
    found = profiles(save(f"id;x;name\n1;{cells[0]};7\n2;{cells[1]};8\n"))
    assert repr(found) == repr({"1": {"name": "7", "x": expected[0]}, "2": {"name": "8", "x": expected[1]}})


def test_dates_that_can_be_read_two_ways_need_their_format(save):
    path = save("id,joined\n1,02/01/2024\n")
    with pytest.raises(InputError, match="time_format"):
        profiles(path)
    assert profiles(path, time_format="%d/%m/%Y")["1"] == {"joined": DAY.replace(day=2)}


def test_the_column_of_ids_is_the_one_that_the_follows_use(save):
    path = save("id,username,role\n1,ana,member\n2,bo,user\n")
    assert profiles(path)["1"] == {"username": "ana", "role": "member"}
    assert profiles(path, [("ana", "bo")]) == {"ana": {"role": "member"}, "bo": {"role": "user"}}
    assert profiles(save("wer,wo\nana,Bonn\n"), [("ana", "bo")])["ana"] == {"wo": "Bonn"}


def test_several_tables_are_joined_and_the_options_of_the_follows_leave_them_alone(save):
    tables = [save("id,age\n1,31\n3,5\n", "a"), save("user_id;name\n1;Ana\n", "b")]
    found = profiles(tables, [{"p": 1, "q": 2, "r": 1}], source_column="p", target_column="q", keep="r=1")
    assert found == {"1": {"age": 31, "name": "Ana"}, "2": {}, "3": {"age": 5}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,a,a\n1,2,3\n", "two columns"),
        ("id,a\n1,2\n,3\n", "line 3"),
        ("1,Ana\n2,Bo\n", "header"),
        ("id,a\\b\n1,2\n", "backslash"),
    ],
)
def test_a_bad_table_of_profiles_is_refused(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_kind("profile", save(text))


@pytest.mark.parametrize("text", ["ana,007\n", "user,group\nana,007\n", "domain,account_id\n007,ana\n"])
def test_an_avoided_group_is_no_user(save, text):
    graph = read_kind("avoid", save(text)).graph
    assert (list(graph.ids), graph.profiles.texts[graph.profiles.avoids.targets[0]]) == (["ana"], "007")
