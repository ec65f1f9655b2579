"""Headless Chromium that can reach nothing but the addresses it is given."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.environment import unavailable

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
PHONE, DESKTOP = {"width": 320, "height": 640}, {"width": 1200, "height": 800}

_LAYOUT_FAULTS = """() => {
    const faults = [], root = document.documentElement;
    if (root.scrollWidth > root.clientWidth) faults.push(`the page is ${root.scrollWidth} px wide`);
    for (const node of document.querySelectorAll(".node"))
        if (node.scrollWidth > node.clientWidth) faults.push(`${node.textContent} overflows its box`);
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
    for (let text; (text = walker.nextNode()); ) {
        if (!text.data.trim() || !text.parentElement.checkVisibility()) continue;
        if (parseFloat(getComputedStyle(text.parentElement).fontSize) < 12) faults.push(`${text.data} is tiny`);
        for (const number of text.data.matchAll(/\\d+/g)) {
            range.setStart(text, number.index);
            range.setEnd(text, number.index + number[0].length);
            if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) faults.push(`${number} is broken`);
        }
    }
    return faults;
}"""


@contextmanager
def headless_chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        unavailable("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


@contextmanager
def confined_page(chromium, allowed, width=1200, height=800):
    """A page, which must ask for no address that starts with none of `allowed`."""
    strays = []

    def confine(route):
        if route.request.url.startswith(allowed):
            route.continue_()
        else:
            strays.append(route.request.url)
            route.abort()

    with chromium.new_context(
        viewport={"width": width, "height": height}, service_workers="block"
    ) as context:
        context.route("**/*", confine)
        page = context.new_page()
        page.on("websocket", lambda socket: socket.url.startswith(allowed) or strays.append(socket.url))
        yield page
    assert not strays, f"The page asked for {strays}"


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def layout_faults(page):
    """What overflows, is too small to read, or is a number that runs over two lines."""
    return page.evaluate(_LAYOUT_FAULTS)
