"""Takes a database's password out of the process list, where every user of the machine could read it."""

import os
import re
import sys
lazy from urllib.parse import unquote_to_bytes

from fofgraph.errors import InputError
lazy from fofgraph.readers.databases.urls import is_url, parsed


def move_password_to_environment() -> None:
    """If a URL among the arguments has a password, starts the command anew with that in PGPASSWORD."""
    typed = (re.sub(r"^--[\w-]+=", "", argument) for argument in sys.argv[1:] if "://" in argument)
    try:
        urls = {text: parsed(text) for text in typed if is_url(text)}
    except InputError:  # the command is about to refuse it
        return
    passwords = {url.password for url in urls.values()}
    # There is one variable, and no server may be sent the password of another.
    if len(passwords) != 1 or not (password := passwords.pop()) or b"\0" in unquote_to_bytes(password):
        return
    arguments = sys.orig_argv
    for text, url in urls.items():
        arguments = [argument.replace(text, url.without_password()) for argument in arguments]
    os.execve(sys.executable, arguments, {**os.environb, b"PGPASSWORD": unquote_to_bytes(password)})
