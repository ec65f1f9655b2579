"""Links that open Neo4j Browser with one of the queries in `cypher/` ready to run."""

import json
import re
from collections.abc import Mapping
from urllib.parse import quote, urlencode

from fofgraph.errors import Option, UsageError
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.schema import QUERY_FOLDER, query_names, query_text

type Values = Mapping[str, str | int]

_EXAMPLE = re.compile(r"^// :param (.+)\n", re.MULTILINE)


def example_values(name: str) -> dict[str, str | int]:
    """The parameters of a query, with the values in its `:param` comment."""
    if name not in query_names():
        raise UsageError(
            t"There is no query {name!r}; {Option('query')} takes {', '.join(query_names())}.",
            code="unknown_query",
            known=query_names(),
        )
    (example,) = _EXAMPLE.findall(query_text(name))
    return dict(json.loads(re.sub(r"(\w+):", r'"\1":', example)))


def filled_query(name: str, values: Values) -> str:
    """The query with literals for its parameters, since a link can carry only one statement."""
    values = {**example_values(name), **values}
    query = _EXAMPLE.sub("", query_text(name)).strip()
    return re.sub(r"\$(\w+)", lambda parameter: literal(values[parameter[1]]), query)


def reason_query(reason: str) -> str:
    """Stands in for a query that has no rows, for which Browser would say only "no records"."""
    return f"RETURN {literal(reason)} AS reason"


def commands_at_login() -> str:
    """For `browser.post_connect_cmd`: the style, and no follows drawn but those that a query returns."""
    rules = re.findall(r"^(\S+) \{$(.*?)^\}", (QUERY_FOLDER / "style.grass").read_text("utf-8"), re.M | re.S)
    # As JSON, since a semicolon would end the command.
    style = {selector: dict(re.findall(r"([\w-]+): '?(.*?)'?;", body)) for selector, body in rules}
    return f"config autoComplete: false; style {json.dumps(style)}"


def literal(value: str | int) -> str:
    """The value in Cypher, without the `&` and `#` at which Browser cuts a link, even when encoded."""
    if isinstance(value, int):
        return str(value)
    escaped = json.dumps(value, ensure_ascii=False)
    return re.sub("[&#\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda mark: f"\\u{ord(mark[0]):04x}", escaped)


def browser_link(browser_url: str, credentials: Credentials, query: str) -> str:
    """Fills in Browser's editor, and its login form but for the password."""
    address = credentials.uri.replace("://", f"://{credentials.username}@")
    fields = {"dbms": address, "db": credentials.database, "cmd": "edit", "arg": query}
    return f"{browser_url}?{urlencode(fields, quote_via=quote, safe=':/@,')}"
