import pytest

from fofgraph.graph.explanation import Explanation, Mutual
from fofgraph.graph.ranking import Suggestion
from fofgraph.output.page import explanation_page, suggestions_page
from tests.support.chromium import confined_page

CROWD = [f"member_{number}@example.org" for number in range(500)]
MARKUP = ["</script><img src=x onerror=alert(1)>", "</title></svg><b>", "\"'&amp;", "{{ 7 * 7 }}"]


def ranked(user, mutuals):
    rows = [
        Suggestion(user, rank, candidate, len(names), len(names), tuple(names[:3]), filled=not names)
        for rank, (candidate, names) in enumerate(mutuals.items(), 1)
    ]
    return suggestions_page(user, rows, mutuals, "common")


def explained(**fields):
    usual = {
        "user": "ana",
        "candidate": "zoe",
        "verdict": "suggested",
        "summary": "So.",
        "scored_by": "common",
    }
    return explanation_page(Explanation(**usual | fields))


@pytest.fixture
def show(chromium, tmp_path):
    """Opens a page from a file, on a phone."""
    file = tmp_path / "page.html"
    with confined_page(chromium, file.as_uri(), width=360, height=740) as page:

        def open_page(html):
            file.write_text(html, encoding="utf-8")
            page.goto(file.as_uri())
            return page

        yield open_page


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_suggestions_are_listed_and_drawn(show):
    page = show(ranked("ana", {"zoe": ["ben", "cara"], "hal": ["cara"], "kim": []}))
    assert [row.split() for row in page.locator("tbody tr").all_inner_texts()] == [
        ["1", "zoe", "2", "2", "mutuals", "ben", "cara"],
        ["2", "hal", "1", "1", "mutual", "cara"],
        ["3", "kim", "0", "none;", "a", "popular", "account"],
    ]
    assert texts(page, "svg text") == ["ben", "cara", "zoe", "hal", "kim", "ana"]
    assert [group.locator("path").count() for group in page.locator(".candidate").all()] == [2, 1, 0]


def test_five_hundred_mutuals_are_all_listed_and_the_drawing_stays_readable(show):
    page = show(ranked("ana", {f"{'山' * 40}{rank}": CROWD[: 500 - rank] for rank in range(30)}))
    assert texts(page, "tbody tr:first-child details bdi") == CROWD
    assert texts(page, ".others text") == [f"{500 - page.locator('.mutual').count()} more"]
    assert "first 12 suggestions" in page.inner_text("figcaption")
    for node in page.locator(".node").all():
        box, label = node.locator("rect").bounding_box(), node.locator("text").bounding_box()
        assert label["width"] < box["width"]
        assert label["height"] >= 9
    page.click("summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("name", MARKUP)
def test_an_id_stays_text(show, name):
    for html in (
        ranked(name, {name: [name]}),
        explained(user=name, candidate=name, summary=name, mutuals=(Mutual(name, 1),)),
        explained(user=name, candidate=name, verdict="too far", path=(name, name, name)),
    ):
        page = show(html)
        assert page.locator("img, script, b").count() == 0
        assert name in page.title()
        assert name in page.inner_text("h1")
        assert texts(page, "svg title") == [name] * 3
        assert set(texts(page, "bdi")) <= {name}


def test_marks_that_reorder_text_are_spelled_out(show):
    page = show(ranked("ana", {"a\u202eb": ["\x1b[31m"]}))
    assert texts(page, "bdi") == ["a\\u202eb", "\\x1b[31m"]


def test_an_explanation_gives_each_share(show):
    page = show(explained(mutuals=(Mutual("ben", 0.5), Mutual("cara", 1 / 3))))
    assert page.title() == "Why zoe is suggested to ana"
    assert texts(page, "tbody th, tbody td") == ["ben", "0.5", "cara", "0.3333"]


def test_the_learned_score_has_no_shares(show):
    page = show(explained(scored_by="learned", mutuals=(Mutual("ben", None),)))
    assert texts(page, "th, td") == ["1 mutual", "ben"]


def test_a_far_candidate_gets_the_chain(show):
    page = show(explained(verdict="too far", path=("ana", "ben", "fay", "zoe")))
    assert page.title() == "Why zoe is not suggested to ana"
    assert texts(page, "svg text") == ["ana", "ben", "fay", "zoe"]


@pytest.mark.parametrize(
    ("html", "summary"),
    [(ranked("ana", {}), "There is nobody to suggest."), (explained(verdict="blocked"), "So.")],
    ids=["no suggestions", "blocked"],
)
def test_with_nothing_to_draw_there_is_only_the_reason(show, html, summary):
    page = show(html)
    assert page.inner_text(".summary") == summary
    assert page.locator("svg, table").count() == 0
