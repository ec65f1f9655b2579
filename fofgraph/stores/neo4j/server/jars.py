"""Neo4j's jars, which are fetched once into the user's cache and never shipped: they are GPL-3."""

import hashlib
import logging
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path
lazy from jgo.maven import MavenContext
lazy from requests import RequestException

from fofgraph.base.progress import Progress
from fofgraph.errors import SetupError
from fofgraph.stores.neo4j.server.release import Release

DOWNLOADS_AT_ONCE = 8


class Jar(NamedTuple):
    coordinates: str  # group:name:version, and perhaps :classifier
    sha256: str

    @property
    def file_name(self) -> str:
        return f"{self.coordinates.replace(':', '-')}.jar"

    def is_intact(self, file: Path) -> bool:
        return file.exists() and hashlib.sha256(file.read_bytes()).hexdigest() == self.sha256


def cache_folder() -> Path:
    chosen = os.environ.get("FOFGRAPH_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("fofgraph", appauthor=False)


def fetch_jars(release: Release, progress: Progress) -> Path:
    """The folder that has this release's jars, each checked just now, and no others."""
    pins = release.jar_list.read_text(encoding="utf-8")
    jars = [Jar(*line.split()) for line in pins.splitlines()]
    folder = cache_folder() / f"neo4j-{release.version}-{hashlib.sha256(pins.encode()).hexdigest()[:8]}"
    try:
        if _missing(jars, folder):
            progress.note(f"Downloading Neo4j Community {release.version} into {folder}; this happens once.")
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "download.lock"):
                _download_all(_missing(jars, folder), folder, progress)
    except OSError as error:
        raise SetupError(
            f"Cannot write in {folder} ({error.strerror or error}); "
            "mend that, or set FOFGRAPH_CACHE to another folder.",
            code="cache_unwritable",
            path=str(folder),
        ) from error
    return folder


def _missing(jars: list[Jar], folder: Path) -> list[Jar]:
    return [jar for jar in jars if not jar.is_intact(folder / jar.file_name)]


def _mirror() -> str | None:
    """The Maven repository to ask in place of Maven Central, if one is set."""
    address = os.environ.get("FOFGRAPH_MAVEN_MIRROR", "").rstrip("/")
    # The address is named in messages, so it must never hold a password.
    if address and not re.fullmatch(r"https?://[^@?#\s]+", address):
        raise SetupError(
            "FOFGRAPH_MAVEN_MIRROR has to look like https://HOST/PATH, with any login in ~/.netrc.",
            code="bad_mirror",
        )
    return address or None


def _download_all(jars: list[Jar], folder: Path, progress: Progress) -> None:
    unchecked = folder / "unchecked"
    shutil.rmtree(unchecked, ignore_errors=True)  # jgo would take a killed run's half of a file for the whole
    logging.getLogger("jgo").addHandler(logging.NullHandler())  # or its warnings reach stderr
    pool = ThreadPoolExecutor(DOWNLOADS_AT_ONCE)
    try:
        with progress.step("Downloading Neo4j", len(jars)) as advance:
            for done in as_completed([pool.submit(_download, jar, unchecked, folder) for jar in jars]):
                done.result()
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(unchecked, ignore_errors=True)


def _download(jar: Jar, unchecked: Path, folder: Path) -> None:
    mirror = _mirror()
    maven = MavenContext(
        repo_cache=unchecked, remote_repos={"mirror": mirror} if mirror else None, timeout=30
    )
    group, name, version, *classifier = jar.coordinates.split(":")
    component = maven.project(group, name).at_version(version)
    try:
        file = component.artifact(classifier="".join(classifier)).resolve()
    except (RequestException, RuntimeError) as error:
        raise SetupError(
            f"Cannot download {jar.coordinates} from {mirror or 'Maven Central'}; check the network "
            "(HTTPS_PROXY names a proxy, REQUESTS_CA_BUNDLE its certificate, and FOFGRAPH_MAVEN_MIRROR a mirror) "
            "and run this again.",
            code="download_failed",
            jar=jar.coordinates,
        ) from error
    if not jar.is_intact(file):
        raise SetupError(
            f"The download of {jar.coordinates} was damaged (its SHA-256 is wrong) and has been deleted; "
            "run this again.",
            code="download_damaged",
            jar=jar.coordinates,
        )
    file.replace(folder / jar.file_name)
