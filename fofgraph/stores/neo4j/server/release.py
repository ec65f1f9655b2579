"""Which Neo4j to run."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Release:
    version: str
    jar_list: Path  # as scripts/pin_jars.py prints it
    main_class: str
    settings: tuple[str, ...] = ()  # lines of neo4j.conf that only this release knows
    java: str | None = None  # None is the machine's own


LONG_TERM = Release(
    version="5.26.30",
    jar_list=Path(__file__).with_name("jars.txt"),
    main_class="org.neo4j.server.CommunityEntryPoint",
)
