"""Runs a command that cannot outlive whoever started it: `tether.py SCRATCH COMMAND...`.

The system closes our standard input when the parent ends, even by SIGKILL. The command is then killed, and
the folder SCRATCH is deleted. A byte on standard input lets the command go instead.
"""

import os
import shutil
import subprocess
import sys
import threading


def main(scratch: str, *command: str) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    abandoned = threading.Event()

    def watch_parent() -> None:
        if os.read(sys.stdin.fileno(), 1):
            os._exit(0)
        abandoned.set()
        child.kill()

    threading.Thread(target=watch_parent, daemon=True).start()
    status = child.wait()
    if abandoned.is_set() and scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
