import os
import pty
import signal
import subprocess
import time

import pytest

from tests.support.cli import COMMAND, SAMPLE, finish, start
from tests.support.environment import public_file

HOSTILE = ["\x1b]0;title\x07\x1b[31mred", "[bold]rich[/bold]", "\x9b2J"]


def on_a_terminal(*arguments):
    screen, terminal = pty.openpty()
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    try:
        while chunk := os.read(screen, 65536):
            shown += chunk
    except OSError:  # how Linux ends a terminal's output
        pass
    os.close(screen)
    process.wait()
    return shown.decode()


@pytest.mark.parametrize(
    "arguments",
    ["suggest me", "suggest me --format csv", "suggest-all", "export", "stats", "suggest \x1b[31mre"],
)
def test_ids_stay_text_on_a_terminal(cli, arguments):
    cli("add", "follow", "me", "friend")
    for user in HOSTILE:
        cli("add", "follow", "friend", user)
    shown = on_a_terminal(*arguments.split())
    assert "\\x1b[31mre" in shown
    assert not any(raw in shown for raw in ("\x1b]0;", "\x1b[31mre", "\x9b"))
    assert "[bold]rich[/bold]" in shown or "Error" in shown


def test_formulas_stay_text_in_csv(cli):
    for pair in (("me", "=cmd"), ("=cmd", "@ana"), ("=cmd", "@SUM(1)"), ("=cmd", "-5")):
        cli("add", "follow", "--", *pair)
    assert cli("suggest", "me", "--format", "csv").out.splitlines()[1:] == [
        "me,1,-5,1,1,'=cmd",
        "me,2,'@SUM(1),1,1,'=cmd",
        "me,3,@ana,1,1,'=cmd",
    ]


def test_bars_show_on_terminals_only():
    assert "Writing the snapshot" in on_a_terminal("load", SAMPLE)
    assert "\x1b" not in finish(start("load", SAMPLE, "--reverse", "--replace")).err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_old_file(tmp_path, stop):
    (folder := tmp_path / "out").mkdir()
    (out := folder / "all.csv").write_text("old")
    process = start(
        *(
            "suggest-all",
            "--from",
            public_file("musae_git_edges.csv"),
            "--undirected",
            "--top",
            "all",
            "-o",
            out,
        ),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while process.poll() is None and not any(draft.stat().st_size for draft in folder.glob(".*")):
        time.sleep(0.01)
    process.send_signal(stop)
    outcome = finish(process)
    assert (outcome.code, "Traceback" in outcome.err) == (128 + stop, False)
    assert [file.read_text() for file in folder.iterdir()] == ["old"]


def test_the_shell_completes_commands_and_choices():
    def completions(line):
        words = {
            "_FOFGRAPH_COMPLETE": "complete_bash",
            "COMP_WORDS": line,
            "COMP_CWORD": str(line.count(" ")),
        }
        return finish(start(env=os.environ | words)).out.split()

    assert completions("fofgraph sug") == ["suggest", "suggest-all"]
    assert completions("fofgraph suggest ana --score ja") == ["jaccard"]


@pytest.mark.parametrize(
    "command", ["load", "suggest", "suggest-all", "explain", "add", "evaluate", "export"]
)
def test_help_has_examples(cli, command):
    assert f"fofgraph {command} " in cli(command, "--help").out.partition("Examples:")[2]
