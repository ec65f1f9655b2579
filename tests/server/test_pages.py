import pytest
from hypothesis import given
from hypothesis import strategies as st

from fofgraph.graph.explanation import Explanation, Mutual
from fofgraph.graph.ranking import Suggestion
from fofgraph.graph.scores import SCORES
from fofgraph.output.page import explanation_page, suggestions_page
from fofgraph.output.page_labels import distinct_labels
from tests.support.chromium import DESKTOP, PHONE, confined_page, layout_faults, texts

CROWD = [f"member_{number}@example.org" for number in range(500)]
MARKUP = ["</script><img src=x onerror=alert(1)>", "</title></svg><b>", "\"'&amp;", "{{ 7 * 7 }}"]
RIGHT_TO_LEFT = ["אבי", "سارة", "דנה כהן", "محمد علي", "נועה", "ليلى 2024"]
SNOWFLAKES = [str(109_876_543_210_000_000 + number * 1000) for number in range(6)]
PEOPLE = {
    "long": [f"a_very_long_handle_that_only_differs_{n}_in_the_middle@social.example.org" for n in range(6)],
    "numeric": [*SNOWFLAKES[:4], "222903885", str(2**64 - 1)],
    "right-to-left": RIGHT_TO_LEFT,
    "markup": [*MARKUP, "<i>", "W" * 60],
}


def ranked(user, mutuals, score="common", **options):
    rows = [
        Suggestion(user, rank, candidate, len(names), len(names), tuple(names[:3]), filled=not names)
        for rank, (candidate, names) in enumerate(mutuals.items(), 1)
    ]
    return suggestions_page(user, rows, mutuals, score, **options)


def explained(names=frozendict(), **fields):
    usual = {
        "user": "ana",
        "candidate": "zoe",
        "verdict": "suggested",
        "summary": "So.",
        "scored_by": "common",
    }
    return explanation_page(Explanation(**usual | fields), names)


def every_page(ids, names):
    user, *mutuals, first, second = ids
    pair = {"user": user, "candidate": first, "summary": " → ".join(ids)}
    yield ranked(user, {first: mutuals, second: mutuals[1:]}, names=names)
    yield explained(names, **pair, mutuals=tuple(Mutual(mutual, 0.0001234) for mutual in mutuals))
    yield explained(names, **pair, verdict="too far", path=(user, *mutuals, first))


@pytest.fixture
def show(chromium, tmp_path):
    """Opens a page from a file, on a phone."""
    file = tmp_path / "page.html"
    with confined_page(chromium, file.as_uri(), **PHONE) as page:

        def open_page(html):
            file.write_text(html, encoding="utf-8")
            page.goto(file.as_uri())
            return page

        yield open_page


def test_suggestions_are_listed_and_drawn(show):
    page = show(ranked("ana", {"zoe": ["ben", "cara"], "hal": ["cara"], "kim": []}))
    assert [" ".join(row.split()) for row in page.locator(".suggestions li").all_inner_texts()] == [
        "1 zoe score 2 2 mutuals ben cara",
        "2 hal score 1 1 mutual cara",
        "3 kim score 0 no mutuals; a popular account",
    ]
    assert texts(page, ".node") == ["ana", "ben", "cara", "zoe", "hal", "kim"]
    assert [group.locator("path").count() for group in page.locator(".candidate").all()] == [2, 1, 0]


def test_a_line_runs_from_its_mutual_to_its_candidate(show):
    page = show(ranked("ana", {"zoe": ["ben", "W" * 60], "hal": ["cara"]}))
    line = page.locator("path").last.evaluate("path => path.getBoundingClientRect().toJSON()")
    cara, hal = (page.locator(".node", has_text=name).bounding_box() for name in ("cara", "hal"))
    assert [line["left"], line["bottom"], line["right"], line["top"]] == pytest.approx(
        [cara["x"] + cara["width"], cara["y"] + cara["height"] / 2, hal["x"], hal["y"] + hal["height"] / 2],
        abs=1,
    )


def test_five_hundred_mutuals_are_all_listed_and_the_drawing_stays_readable(show):
    page = show(ranked("ana", {f"{'山' * 40}{rank}": CROWD[: 500 - rank] for rank in range(30)}))
    assert texts(page, ".suggestions li:first-child .chip") == CROWD
    assert texts(page, ".others") == [f"{500 - page.locator('.mutual').count()} more"]
    assert "first 10 suggestions" in page.inner_text("figcaption")
    page.click("summary")
    assert layout_faults(page) == []


@pytest.mark.parametrize("people", PEOPLE.values(), ids=PEOPLE)
def test_awkward_ids_and_names_fit_a_phone_and_a_desktop(show, people):
    for html in (
        *every_page(people, {}),
        *every_page(SNOWFLAKES, dict(zip(SNOWFLAKES, people, strict=True))),
    ):
        page = show(html)
        labels = texts(page, ".node")
        assert len(set(labels)) == len(labels) >= 5
        for size in (DESKTOP, PHONE):
            page.set_viewport_size(size)
            assert layout_faults(page) == []


@given(
    st.dictionaries(
        st.text("01", min_size=1, max_size=60), st.none() | st.text("ab", min_size=1), max_size=23
    )
)
def test_labels_are_short_and_distinct(people):
    labels = distinct_labels(people, {account: name for account, name in people.items() if name})
    assert len(set(labels.values())) == len(people)
    assert all(len(label) < 30 for label in labels.values())


def test_labels_keep_what_tells_accounts_apart():
    assert list(distinct_labels(SNOWFLAKES[1:3], {}).values()) == ["109876…001000", "109876…002000"]
    assert distinct_labels(PEOPLE["long"], {})[PEOPLE["long"][4]] == "a_very…differs_4_in_the…"
    assert distinct_labels(["1", "2"], {"1": "Alex", "2": "Alex"}) == {"1": "Alex 1", "2": "Alex 2"}


def test_names_stand_beside_ids(show):
    page = show(ranked("1", {"3": ["2", "4"]}, names={"1": "Ana", "2": "Ben", "3": "Zoe"}))
    assert texts(page, "h1, .account, .chip") == ["Who Ana 1 should follow", "Zoe 3", "Ben 2", "4"]
    assert texts(page, ".node") == ["Ana", "Ben", "4", "Zoe"]


def test_a_chain_of_right_to_left_names_reads_forwards(show):
    path = tuple(RIGHT_TO_LEFT[:4])
    page = show(explained(user=path[0], candidate=path[-1], path=path, summary=" → ".join(path)))
    page.set_viewport_size(DESKTOP)
    lefts = [page.locator(".summary").get_by_text(name).bounding_box()["x"] for name in path]
    assert lefts == sorted(set(lefts))


@pytest.mark.parametrize("name", MARKUP)
def test_an_id_or_a_name_stays_text(show, name):
    for account, names in ((name, {}), ("x", {"x": name})):
        pair = {"user": account, "candidate": account, "summary": name}
        for html in (
            ranked(account, {account: [account]}, names=names),
            explained(names, **pair, mutuals=(Mutual(account, 1),)),
            explained(names, **pair, verdict="too far", path=(account,) * 3),
        ):
            page = show(html)
            assert page.locator("img, script, b").count() == 0
            assert name in page.title()
            assert name in page.inner_text("h1")
            nodes = page.locator(".node").evaluate_all(
                "all => all.map(node => node.title || node.textContent)"
            )
            assert [node[: len(name)] for node in nodes] == [name] * 3
            assert set(texts(page, "bdi:not(.node)")) <= {name, account}


def test_marks_that_reorder_text_are_spelled_out(show):
    page = show(ranked("ana", {"a\u202eb": ["\x1b[31m"]}))
    assert texts(page, ".suggestions bdi") == ["a\\u202eb", "\\x1b[31m"]


def test_the_page_says_what_a_mutual_and_each_score_are(show):
    terms = [texts(show(ranked("ana", {"zoe": ["ben"]}, score)), ".terms dd") for score in SCORES]
    assert terms[0][0] == "An account that ana follows, and that follows the suggested account."
    assert "The number of mutuals." in terms[0][1]
    assert len({score for _, score in terms}) == len(SCORES)


def test_an_explanation_gives_each_share(show):
    page = show(explained(mutuals=(Mutual("ben", 0.5), Mutual("cara", 1 / 3))))
    assert page.title() == "Why zoe is suggested to ana"
    assert texts(page, "tbody th, tbody td") == ["ben", "0.5", "cara", "0.3333"]
    assert texts(page, ".terms dt") == ["Mutual", "Score"]


def test_the_learned_score_has_no_shares(show):
    page = show(explained(scored_by="learned", mutuals=(Mutual("ben", None),)))
    assert texts(page, "th, td") == ["1 mutual", "ben"]


def test_a_far_candidate_gets_the_chain(show):
    page = show(explained(verdict="too far", path=("ana", "ben", "fay", "zoe")))
    assert page.title() == "Why zoe is not suggested to ana"
    assert texts(page, ".node") == ["ana", "ben", "fay", "zoe"]


@pytest.mark.parametrize(
    ("html", "summary"),
    [
        (ranked("ana", {}, reason="She follows nobody."), "She follows nobody."),
        (explained(verdict="blocked"), "So."),
    ],
    ids=["no suggestions", "blocked"],
)
def test_with_nothing_to_draw_there_is_only_the_reason(show, html, summary):
    page = show(html)
    assert page.inner_text(".summary") == summary
    assert page.locator("figure, table, ol").count() == 0
