import pytest

from tests.support.chromium import headless_chromium


@pytest.fixture(scope="module")
def chromium():
    with headless_chromium() as browser:
        yield browser
