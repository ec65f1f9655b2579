"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex

import pytest

from tests.support.environment import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(text):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if text in p.read_text()], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    (tmp_path / "import").symlink_to(ROOT / "import")
    monkeypatch.chdir(tmp_path)


@pages_with("```console")
def test_commands_succeed_and_print_what_is_shown(page, cli):
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    for example in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        assert program == "fofgraph"
        printed = cli(*arguments).out
        assert printed == shown or not shown


@pages_with("```pycon")
def test_python_examples(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False)
    assert (failed, attempted > 0) == (0, True)


@pages_with("](")
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
