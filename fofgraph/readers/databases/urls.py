"""Takes a database's URL apart, so that its password can be kept out of sight."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from fofgraph.errors import InputError

_SCHEME = r"(?P<scheme>[A-Za-z][\w+]+)://"
# No @ may follow the login, and no / or ? stand in it: libpq would take a piece of the password for a host.
_URL = re.compile(
    rf"{_SCHEME}(?:(?P<user>[^:@/?]*)(?::(?P<password>[^@/?]*))?@)?"
    r"(?P<place>(?:(?:\[[^\]@/?]*\]|[^:@/?,\[]*+)(?::[0-9]*+)?,?)*+(?:/[^@?]*)?)(?:\?(?P<settings>[^@]*))?"
)
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)  # SQLAlchemy's name a driver


class Url(NamedTuple):
    address: str  # up to the settings, without the password
    settings: tuple[str, ...]  # each as `name=value`
    password: str | None  # as written, with its percent signs

    def without_password(self) -> str:
        return self.address + "?" * bool(self.settings) + "&".join(self.settings)


def is_url(location: object) -> bool:
    return isinstance(location, str) and _POSTGRES.match(location) is not None


def parsed(url: str) -> Url:
    if (match := _URL.fullmatch(url)) is None or not all(
        "=" in setting for setting in _settings(match["settings"])
    ):
        raise InputError(
            "The database's URL is not like postgresql://USER@HOST:PORT/DATABASE. Put the password in "
            "PGPASSWORD or ~/.pgpass, or write its @ as %40, its / as %2F, its ? as %3F and its & as %26.",
            code="bad_url",
        )
    password, settings = match["password"] or None, []
    for setting in _settings(match["settings"]):
        name, _, value = setting.partition("=")
        if unquote(name) == "password":
            password = value
        else:
            settings.append(setting)
    scheme = "postgresql" if is_url(url) else match["scheme"]
    login = f"{match['user']}@" if match["user"] else ""
    return Url(f"{scheme}://{login}{match['place']}", tuple(settings), password)


def _settings(text: str | None) -> list[str]:
    return [setting for setting in (text or "").split("&") if setting]


def shown(location: str) -> str:
    """A path as it is, and a URL of any scheme without its password and settings.

    >>> shown("postgres://ana:secret@localhost:5432/app?sslmode=require")
    'postgresql://ana@localhost:5432/app'
    """
    if (scheme := re.match(_SCHEME, location)) is None:
        return location
    try:
        return parsed(location).address
    except InputError:
        return f"{scheme[0]}..."
