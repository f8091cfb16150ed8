"""Neo4j's jars. Neo4j is GPL-3.0, so it is downloaded on first use and never packaged with Wellworn."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import platformdirs
from filelock import FileLock
from jgo.maven import MavenContext
from rich.console import Console
from rich.progress import track

from wellworn.core.errors import Unavailable

ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        return "-".join(filter(None, [self.group, self.artifact, self.version, self.classifier])) + ".jar"

    def is_at(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def neo4j_jars() -> Path:
    """The folder of Neo4j's jars in the user's cache, which all homes share."""
    listing = files("wellworn.graph.local").joinpath("jars.txt").read_text()
    return fetch(listing, platformdirs.user_cache_path("wellworn", appauthor=False) / "neo4j")


def fetch(listing: str, cache: Path) -> Path:
    """Return a folder that holds exactly the listed jars, after downloading any missing or damaged one."""
    jars = [Jar(sha256, *name.split(":")) for sha256, name in map(str.split, listing.splitlines())]
    folder = cache / hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()[:16]

    def missing() -> list[Jar]:
        return [jar for jar in jars if not jar.is_at(folder / jar.filename)]

    try:
        if missing():
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                _download_all(missing(), folder)  # Whoever held the lock may have fetched them meanwhile.
    except (OSError, RuntimeError) as error:
        raise Unavailable(
            f"Could not download Neo4j into {folder}: {error}\n"
            "Start again to resume, set WELLWORN_MAVEN_MIRROR to a mirror of Maven Central, "
            "or set NEO4J_URI to use a database of your own."
        ) from error
    return folder


def _download_all(jars: list[Jar], folder: Path) -> None:
    if not jars:
        return
    mirror = os.environ.get("WELLWORN_MAVEN_MIRROR")
    maven = MavenContext(
        repo_cache=folder / "partial",
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
        timeout=30,
    )
    console = Console(stderr=True)
    console.print(f"Downloading Neo4j Community ({len(jars)} files). This happens once.")
    pool = ThreadPoolExecutor(8)
    try:
        downloads = as_completed([pool.submit(_download, jar, maven, folder) for jar in jars])
        for download in track(downloads, "Neo4j", total=len(jars), console=console):
            download.result()
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(maven.repo_cache, ignore_errors=True)


def _download(jar: Jar, maven: MavenContext, folder: Path) -> None:
    """jgo writes in place, so a jar reaches the class path only once its sum is right."""
    project = maven.project(jar.group, jar.artifact)
    artifact = project.at_version(jar.version).artifact(classifier=jar.classifier)
    partial = maven.repo_cache / artifact.component.path_prefix / artifact.cached_filename
    for _ in range(ATTEMPTS):
        partial.unlink(missing_ok=True)
        try:
            artifact.resolve()
        except OSError as error:
            problem = str(error)
            continue
        if jar.is_at(partial):
            partial.replace(folder / jar.filename)
            return
        problem = f"{artifact.filename} does not have the expected SHA-256 sum"
    raise OSError(problem)
