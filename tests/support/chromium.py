"""Headless Chromium that can reach nothing but the addresses it is given."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.environment import unavailable

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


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
