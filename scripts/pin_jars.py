"""Prints the jars that a Neo4j server needs, each with its SHA-256. It needs Maven.

    python scripts/pin_jars.py org.neo4j:neo4j:2026.08.1 org.neo4j.client:neo4j-browser:5.24.0 \
        > fofgraph/stores/neo4j/server/jars.txt
    python scripts/pin_jars.py org.neo4j:neo4j:5.26.30 org.neo4j.client:neo4j-browser:5.24.0 \
        > tests/support/long-term-jars.txt
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>local</groupId><artifactId>jars</artifactId><version>0</version>
<dependencies>{}</dependencies></project>"""
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
LISTED = re.compile(
    r"^\s*([^:\s]+):([^:]+):jar:(?:([^:]+):)?([^:]+):(?:compile|runtime):(.+?\.jar)", re.MULTILINE
)


def maven_listing(roots: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        pom, listing = Path(folder, "pom.xml"), Path(folder, "listing.txt")
        pom.write_text(POM.format("".join(DEPENDENCY.format(*root.split(":")) for root in roots)))
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename", f"-DoutputFile={listing}"]
        subprocess.run(
            ["mvn", "-B", "-q", "-f", pom, "dependency:list", *options], stdout=sys.stderr, check=True
        )
        return listing.read_text()


def main(roots: list[str]) -> None:
    for group, name, classifier, version, path in sorted(LISTED.findall(maven_listing(roots))):
        digest = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        print(f"{group}:{name}:{version}:{classifier}".removesuffix(":"), digest)


if __name__ == "__main__":
    main(sys.argv[1:])
