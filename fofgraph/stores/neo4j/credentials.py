"""Where a Neo4j server is, and how to log in to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

lazy from dotenv import dotenv_values

from fofgraph.errors import InputError, Option, UsageError


@dataclass(frozen=True)
class Credentials:
    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None  # None is the server's default

    def __post_init__(self) -> None:
        # The address is named in messages, so it must never hold a password.
        if not re.fullmatch(r"(bolt|neo4j)(\+s|\+ssc)?://[^@/?#\s]+/?(\?[^@]*)?", self.uri):
            raise UsageError(
                "NEO4J_URI has to look like neo4j://localhost:7687 or neo4j+s://HOST, "
                "with the login in NEO4J_USERNAME and NEO4J_PASSWORD.",
                code="bad_uri",
            )

    @classmethod
    def from_variables(cls, variables: Mapping[str, str | None]) -> Credentials | None:
        """From `NEO4J_URI` and its companions, or None if that is not set."""
        if not (uri := variables.get("NEO4J_URI")):
            return None
        username = variables.get("NEO4J_USERNAME") or "neo4j"
        return cls(uri, username, variables.get("NEO4J_PASSWORD"), variables.get("NEO4J_DATABASE") or None)

    @classmethod
    def from_env_file(cls, path: Path) -> Credentials:
        """From a file of `NAME=value` lines, such as the one that Aura hands out."""
        check = t"check {Option('env_file')}"
        try:
            with path.open(encoding="utf-8-sig") as file:
                credentials = cls.from_variables(dotenv_values(stream=file, interpolate=False))
        except OSError as error:
            raise InputError(
                t"Cannot read {path} ({error.strerror}); {check}.", code="bad_env_file", path=str(path)
            ) from None
        except UnicodeError:
            raise InputError(
                t"{path} is not UTF-8 text; save it as that, or {check}.", code="bad_env_file", path=str(path)
            ) from None
        if credentials is None:
            raise InputError(
                t"{path} has no NEO4J_URI line; add one, or {check}.", code="bad_env_file", path=str(path)
            )
        return credentials
