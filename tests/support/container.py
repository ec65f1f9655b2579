"""Neo4j in a container, for `pytest --docker`, with the image and settings of compose.yaml."""

from contextlib import contextmanager

import yaml
from testcontainers.community.neo4j import Neo4jContainer
from testcontainers.core.config import ConnectionMode, testcontainers_config

from fofgraph.stores.neo4j.credentials import Credentials
from tests.support.environment import ROOT

SERVICE = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["neo4j"]


@contextmanager
def neo4j_container(password):
    """Yields the credentials."""
    # Ryuk would listen on every interface, and all it does is remove the container, as `with` does.
    testcontainers_config.ryuk_disabled = True
    testcontainers_config.connection_mode_override = ConnectionMode.docker_host
    testcontainers_config.tc_host_override = "127.0.0.1"
    container = Neo4jContainer(SERVICE["image"], username="neo4j", password=password)
    container.with_envs(**SERVICE["environment"])  # NEO4J_AUTH among them is replaced at the start
    # `with_bind_ports` takes no address, but `ports` goes to Docker's client as it is.
    container.ports = {f"{container.port}/tcp": ("127.0.0.1", None)}
    with container:
        yield Credentials(container.get_connection_url(), "neo4j", password, "neo4j")
