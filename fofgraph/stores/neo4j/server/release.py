"""Which Neo4j to run."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Release:
    version: str
    jar_list: Path  # as scripts/pin_jars.py prints it
    main_class: str
    settings: tuple[str, ...] = ()  # lines of neo4j.conf that only this release knows


CURRENT = Release(
    version="2026.08.1",
    jar_list=Path(__file__).with_name("jars.txt"),
    main_class="org.neo4j.server.Neo4jCommunity",
    settings=(
        "db.query.default_language=CYPHER_25",
        # Otherwise the server announces itself on the local network.
        "server.fleet_discovery.enabled=false",
        "dbms.fleet_manager.enabled=false",
        # Browser cannot read a version with a leading zero, and then finds no database.
        "internal.dbms.custom_kernel_version=2026.8.1",
    ),
)
