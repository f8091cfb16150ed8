"""List the jars of a Neo4j release with their SHA-256 sums. For maintainers: it needs Maven.

uv run python scripts/list_jars.py 2026.08.1 5.24.0 > graph/local/jars.txt
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cyclopts

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>wellworn</groupId><artifactId>jars</artifactId><version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{neo4j}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{browser}</version>
    </dependency>
  </dependencies>
</project>"""
LISTED = re.compile(
    r"^\s+(?P<project>[^:]+:[^:]+):jar(?P<classifier>:[^:]+)?:(?P<version>[^:]+)"
    r":(?:compile|runtime):(?P<path>.+?\.jar)",
    re.MULTILINE,
)


def list_jars(neo4j: str, browser: str) -> None:
    """Print one line a jar: its sum, then group:artifact:version[:classifier]."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(neo4j=neo4j, browser=browser))
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename", "-DoutputFile=list.txt"]
        command = ["mvn", "--batch-mode", "--quiet", "dependency:list", *options]
        subprocess.run(command, cwd=folder, stdout=sys.stderr, check=True)
        listing = Path(folder, "list.txt").read_text()
    for jar in sorted(LISTED.finditer(listing), key=lambda jar: jar[0]):
        digest = hashlib.sha256(Path(jar["path"]).read_bytes()).hexdigest()
        print(digest, f"{jar['project']}:{jar['version']}{jar['classifier'] or ''}")


if __name__ == "__main__":
    cyclopts.run(list_jars)
