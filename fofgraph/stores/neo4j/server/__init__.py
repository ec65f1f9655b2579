"""The home's own Neo4j server, which needs Java and nothing else."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Every command on this store passes through `start`, and only a cold start needs these.
lazy from filelock import FileLock

from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import Command, StoreError
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.server.layout import Layout
from fofgraph.stores.neo4j.server.process import answering_pid, end_server
from fofgraph.stores.neo4j.server.release import CURRENT, Release
from fofgraph.stores.neo4j.server.staging import Meta, commit_swap, discard_abandoned, finish_swap
lazy from fofgraph.graph.graph import Graph
lazy from fofgraph.stores.neo4j.server.importing import import_graph
lazy from fofgraph.stores.neo4j.server.jars import fetch_jars
lazy from fofgraph.stores.neo4j.server.java import Runtime, java_home
lazy from fofgraph.stores.neo4j.server.launch import launch
lazy from fofgraph.stores.neo4j.server.settings import browser_url


@dataclass(frozen=True)
class ServerStatus:
    """All but `running` is None before the first start, and `pid` whenever the server is stopped."""

    running: bool
    uri: str | None = None
    browser_url: str | None = None
    env_file: Path | None = None
    pid: int | None = None
    log_file: Path | None = None


class OwnServer:
    """A Neo4j server on loopback, with all of its state in `folder`."""

    def __init__(self, folder: Path, progress: Progress = SILENT, release: Release = CURRENT) -> None:
        self._layout = Layout(folder.resolve())
        self._progress = progress
        self._release = release
        self._checked: Runtime | None = None

    @property
    def running(self) -> bool:
        return answering_pid(self._layout) is not None

    @property
    def has_database(self) -> bool:
        """Whether there is anything that a swap would replace."""
        return (self._layout.data / "databases").exists() or self._layout.incoming.exists()

    def status(self) -> ServerStatus:
        layout, pid = self._layout, answering_pid(self._layout)
        if not layout.env_file.exists():
            return ServerStatus(pid is not None, pid=pid)
        uri = self._credentials().uri
        return ServerStatus(
            pid is not None, uri, browser_url(layout), layout.env_file, pid, layout.server_log
        )

    def check_ready(self) -> None:
        """Finds Java and fetches the jars, or raises SetupError. Touches nothing in the folder."""
        self._runtime()

    def start(self) -> Credentials:
        """Starts the server unless it runs. It stays up after this process has ended."""
        discard_abandoned(self._layout)
        if not self._usable():
            runtime = self._runtime()
            with self._exclusive():
                if not self._usable():
                    stop = Command("db stop", "fofgraph.stop_server")
                    self._progress.advise(t"Starting Neo4j; {stop} stops it.")
                    self._restart(runtime)
        return self._credentials()

    def stop(self) -> bool:
        """Stops the server. False if it was not running."""
        if not self._layout.folder.exists():
            return end_server(self._layout)  # it may have outlived its folder
        discard_abandoned(self._layout)
        with self._exclusive():
            return end_server(self._layout)

    def stage(self, graph: Graph, meta: Meta) -> None:
        """Builds a database of the graph beside the one in use, for this process to swap in or discard."""
        runtime, layout = self._runtime(), self._layout
        discard_abandoned(layout)
        self.discard_staged()
        try:
            with self._writing(), self._progress.step("Importing into Neo4j"):
                import_graph(graph, meta, runtime, layout.staging, layout.logs / "import.log")
        except BaseException:
            self.discard_staged()
            raise

    def discard_staged(self) -> None:
        shutil.rmtree(self._layout.staging, ignore_errors=True)

    def swap_in(self) -> Credentials:
        """Puts the staged database in the place of the old one, and all that it held, and starts on it."""
        if not self._layout.staging.exists():
            raise StoreError("No graph is staged; load it again.", code="nothing_staged")
        try:
            runtime = self._runtime()
            with self._exclusive():
                end_server(self._layout)
                finish_swap(self._layout)
                commit_swap(self._layout)
                self._restart(runtime)
        finally:
            self.discard_staged()
        return self._credentials()

    def _usable(self) -> bool:
        return self.running and self._layout.env_file.exists()

    def _credentials(self) -> Credentials:
        return Credentials.from_env_file(self._layout.env_file)

    def _runtime(self) -> Runtime:
        if self._checked is None:
            self._checked = Runtime(java_home() / "bin" / "java", fetch_jars(self._release, self._progress))
        return self._checked

    def _restart(self, runtime: Runtime) -> None:
        with self._progress.step("Starting Neo4j"):
            end_server(self._layout)
            finish_swap(self._layout)
            launch(self._layout, self._release, runtime)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        folder = self._layout.folder
        try:
            folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
            folder.chmod(0o700)  # Neo4j's own files are readable by everyone
            yield
        except OSError as error:
            raise StoreError(
                f"Cannot run Neo4j in {folder} ({error.strerror or error}); "
                "mend that, or set FOFGRAPH_HOME to another folder.",
                code="home_unwritable",
                path=str(folder),
            ) from error

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """One process at a time starts or stops the server."""
        with self._writing(), FileLock(self._layout.folder / "server.lock"):
            yield
