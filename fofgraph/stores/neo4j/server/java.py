"""Finds Java, and runs Neo4j's programs on it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fofgraph.base.text import printable
from fofgraph.errors import SetupError, StoreError

OLDEST_JAVA = 25

_OPENED = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
_FLAGS = (
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED),
    "--enable-native-access=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Djava.awt.headless=true",
    "-XX:+UseParallelGC",
    # Room for Neo4j's classes from the outset, which spares several full collections.
    "-XX:MetaspaceSize=256m",
    # The jars are pinned by hash, so their bytecode needs no checking at every start.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
)
_UTF8 = {"LC_ALL": "C.UTF-8"}  # in the C locale Java cannot open or print a path that is not ASCII
_TETHER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("tether.py")))


def java_home(program: str = "Neo4j") -> Path:
    """The folder of a Java that is recent enough: the one in `JAVA_HOME`, or else the one on the `PATH`.

    Java is asked for it, since `java` may be a shim (SDKMAN, asdf, macOS) that lies anywhere.
    """
    problem = "none was found in JAVA_HOME or on the PATH"
    for java in _usual_javas():
        properties = _properties(java)
        version = int(properties.get("java.specification.version", "0").removeprefix("1."))
        if version >= OLDEST_JAVA:
            return Path(properties["java.home"])
        problem = f"{java} is Java {version}" if version else f"{java} does not run"
    raise SetupError(
        f"{program} needs Java {OLDEST_JAVA} or later, and {problem}; install it "
        f"(`sudo apt install openjdk-{OLDEST_JAVA}-jre-headless`, `brew install --cask temurin`) or set JAVA_HOME.",
        code="java_missing",
        needed=OLDEST_JAVA,
    )


def _usual_javas() -> list[str]:
    home = os.environ.get("JAVA_HOME")
    found = home and shutil.which("java", path=Path(home, "bin")), shutil.which("java")
    return [java for java in found if java]


def _properties(java: str) -> dict[str, str]:
    """Its system properties, or none if it does not run."""
    command = [java, "-XshowSettings:properties", "-version"]
    try:
        said = subprocess.run(command, env=os.environ | _UTF8, capture_output=True, timeout=60).stderr
    except OSError, subprocess.TimeoutExpired:
        return {}
    return dict(re.findall(r"^ +([\w.]+) = (.*)$", os.fsdecode(said), re.MULTILINE))


@dataclass(frozen=True)
class Runtime:
    """A Java and the jars to run on it."""

    java: Path
    jars: Path

    @contextmanager
    def tethered(
        self, arguments: Sequence[str], home: Path, log: Path, scratch: Path | None = None
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Runs a program that ends with the block, or with this process, unless it is let go.

        `scratch` is deleted if the program has to be ended.
        """
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        environment |= _UTF8 | {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")}
        flags = *_FLAGS, *shlex.split(os.environ.get("FOFGRAPH_JAVA_OPTIONS", ""))
        command = [
            *_TETHER,
            str(scratch or ""),
            str(self.java),
            *flags,
            "-cp",
            str(self.jars / "*"),
            *arguments,
        ]
        log.parent.mkdir(exist_ok=True)
        with log.open("wb") as output:
            tether = subprocess.Popen(
                command,
                cwd=home,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield tether
        finally:
            tether.communicate()


def let_go(tether: subprocess.Popen[bytes]) -> None:
    """Leaves the program running on its own."""
    if tether.stdin:
        tether.stdin.write(b"!")


def failure(what: str, log: Path) -> StoreError:
    """An error that quotes the deepest cause in a program's output."""
    causes = re.findall(r"(?:Exception|Error|Caused by): +(.+)", log.read_text("utf-8", "replace"))
    if shutil.disk_usage(log).free < 2**20:  # in which case the output breaks off before its cause
        causes.append("the disk is full")
    cause = f" ({printable(causes[-1].strip()[:200])})" if causes else ""
    return StoreError(
        f"{what}{cause}; see {log}, mend the cause and run this again.", code="server_failed", log=str(log)
    )
