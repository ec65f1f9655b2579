"""What is where in the server's folder, which is also Neo4j's home."""

import os
from dataclasses import dataclass
from pathlib import Path

DATABASE = "neo4j"


@dataclass(frozen=True)
class Layout:
    folder: Path

    @property
    def env_file(self) -> Path:
        return self.folder / "credentials.env"

    @property
    def pid_file(self) -> Path:
        """Written only once the server answers."""
        return self.folder / "server.pid"

    @property
    def conf(self) -> Path:
        return self.folder / "conf"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    @property
    def server_log(self) -> Path:
        return self.logs / "server.log"

    @property
    def scratch(self) -> Path:
        """Has a folder for each process that is staging a graph."""
        return self.folder / "staging"

    @property
    def staging(self) -> Path:
        return self.scratch / str(os.getpid())

    @property
    def incoming(self) -> Path:
        """A database that has been chosen to replace the one in `data`."""
        return self.folder / "incoming"
