"""The page at `/`, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.service.client import READ_TOKEN
from tests.support.chromium import DESKTOP, PHONE, confined_page, headless_chromium, layout_faults, texts


@pytest.fixture(scope="module")
def chromium():
    with headless_chromium() as browser:
        yield browser


@pytest.fixture
def page(chromium, service):
    """On a phone. No script may fail, break the page's policy, or put a token in an address."""
    faults = []
    with confined_page(chromium, service.url, **PHONE) as opened:
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        opened.on("request", lambda request: service.token in request.url and faults.append(request.url))
        opened.goto(service.url)
        yield opened
    assert faults == []


def submit(page, label, text):
    page.get_by_label(label).fill(text)
    page.get_by_label(label).press("Enter")


def look_up(page, token, text):
    submit(page, "Token", token)
    submit(page, "Find someone", text)


def expect_listed(page, client, **query):
    rows = client.rows(user="ana", **query)
    expect(page.locator(".account bdi:first-child")).to_have_text(
        [row["name"] or row["candidate"] for row in rows]
    )


def test_the_token_is_asked_for_kept_for_the_tab_and_forgotten(page, service, client):
    submit(page, "Token", "wrong")
    expect(page.get_by_role("alert")).to_contain_text("token")
    expect(page.get_by_role("search")).to_be_hidden()
    submit(page, "Token", service.token)
    size = client.get("/v1/stats").json()
    for _ in range(2):
        expect(page.locator("#status")).to_have_text(
            f"{size['users']} users and {size['follows']} follows. Up to date."
        )
        page.reload()
    page.get_by_text("Forget the token").click()
    page.reload()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_someone_is_found_by_name_and_shown_with_reasons_and_the_drawing(page, service, client):
    look_up(page, service.token, "lima")
    expect_listed(page, client)
    assert texts(page, "h1") == ["Who Ana Lima ana should follow"]
    assert "בן לוי ben" in texts(page, ".chip")
    assert page.locator(".candidate path").count() == sum(row["mutuals"] for row in client.rows(user="ana"))
    submit(page, "Find someone", "n")
    page.get_by_role("button", name="onerror").click()
    expect(page.locator("h1")).to_contain_text("<img src=x")
    assert page.locator("img").count() == 0
    page.get_by_text("Score and filters").click()
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert layout_faults(page) == []
    submit(page, "Find someone", "nobody at all")
    expect(page.get_by_role("alert")).to_have_text("No id or name contains that.")


def test_the_score_and_filters_change_the_list(page, service, client):
    look_up(page, service.token, "ana")
    page.get_by_text("Score and filters").click()
    page.locator("[name=score]").select_option("jaccard")
    expect(page.locator(".summary")).to_contain_text("jaccard")
    expect_listed(page, client, score="jaccard")
    for rule, place, words in (
        ("age >= 18", "h1 + p", "1 suggestion"),
        ("age > 99", "h1 + p", "No suggestions"),
        ("height > 1", "#problem", "height"),
    ):
        page.get_by_label("Rules").fill(rule)
        page.get_by_text("Apply").click()
        expect(page.locator(place)).to_contain_text(words)


@pytest.mark.parametrize(("button", "verdict"), [("Dismiss", "dismissed"), ("Block", "blocked")])
def test_a_suggestion_is_excluded_and_that_is_undone(page, service, client, button, verdict):
    before = client.candidates("ana")
    look_up(page, service.token, "ana")
    page.get_by_role("button", name=button).first.click()
    expect(page.locator("#edits")).to_contain_text(f"Ana Lima {verdict} zoe")
    assert client.get("/v1/explanation", user="ana", candidate="zoe").json()["verdict"] == verdict
    expect_listed(page, client)
    assert layout_faults(page) == []
    page.get_by_text("Undo").click()
    expect(page.locator("#edits")).to_be_empty()
    assert client.candidates("ana") == before
    expect_listed(page, client)


def test_the_token_that_only_reads_gets_no_buttons(page, client):
    look_up(page, READ_TOKEN, "ana")
    expect_listed(page, client)
    assert page.get_by_role("button", name="Block").count() == 0
