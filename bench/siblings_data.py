"""Families of sibling files in published packages, each file with a spec node. Downloads go to the user's cache."""

import json
import random
import re
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from wellworn.core.naming import FORMS, words
from wellworn.core.signature.languages import language_of

CACHE = user_cache_path("wellworn") / "bench" / "siblings"
MOST_FILES = 60
SPECS = ("entity", "described")

_FUNCTION = re.compile(
    r"^\s*(?:async )?def (\w+)|^func (?:\(.*?\) )?(\w+)|^\s+public [\w<>\[\], ?.]+ (\w+)\(", re.MULTILINE
)


@dataclass(frozen=True)
class Family:
    name: str
    client: str
    package: str
    paths: str
    """A pattern for the paths in the package, whose group is the entity."""
    flags: dict[str, str]
    """Each flag of a described spec node, with the pattern in the file that sets it."""
    held_out: bool = False


_HOME_ASSISTANT = "homeassistant==2025.1.4"
FAMILIES = [
    Family(
        "homeassistant coordinators",
        "pip",
        _HOME_ASSISTANT,
        r"homeassistant/components/(\w+)/coordinator\.py",
        {"auth": "ConfigEntryAuthFailed", "polls": "update_interval", "http": "async_get_clientsession"},
    ),
    Family(
        "homeassistant buttons",
        "pip",
        _HOME_ASSISTANT,
        r"homeassistant/components/(\w+)/button\.py",
        {
            "descriptions": "ButtonEntityDescription",
            "coordinator": "oordinator",
            "errors": "HomeAssistantError",
        },
    ),
    Family(
        "airflow AWS hooks",
        "pip",
        "apache-airflow-providers-amazon==9.2.0",
        r"airflow/providers/amazon/aws/hooks/([a-z]\w*)\.py",
        {"waits": "wait", "pagination": "paginat", "errors": "ClientError"},
    ),
    Family(
        "terraform DigitalOcean resources",
        "go",
        "github.com/digitalocean/terraform-provider-digitalocean@v1.23.0",
        r"digitalocean/resource_digitalocean_(\w+)(?<!_test)(?<!_migrate)\.go",
        {"importable": "Importer:", "updatable": "Update:", "waits": "StateChangeConf"},
    ),
    Family(
        "keycloak protocol mappers",
        "mvn",
        "org.keycloak:keycloak-services:26.0.7",
        r"org/keycloak/protocol/\w+/mappers?/(?!Abstract)(\w+)Mapper\.java",
        {"saml": r"protocol\.saml", "configurable": "new ProviderConfigProperty", "claims": "setClaim"},
    ),
    Family(
        "react-admin buttons",
        "npm",
        "ra-ui-materialui@5.4.3",
        r"src/(?:\w+/)*(\w+)Button\.tsx",
        {"translated": "useTranslate", "styled": r"styled\(", "record": "useRecordContext"},
    ),
    Family(
        "flowable collection resources",
        "mvn",
        "org.flowable:flowable-rest:7.1.0",
        r"org/flowable/rest/service/api/[\w/]+/(\w+)CollectionResource\.java",
        {"pagination": "DataResponse", "creates": "@PostMapping", "deletes": "@DeleteMapping"},
        held_out=True,
    ),
    Family(
        "superset engine specs",
        "pip",
        "apache-superset==5.0.0",
        r"superset/db_engine_specs/(?!base|lib|exceptions)([a-z]\w*)\.py",
        {
            "time_grains": "_time_grain_expressions",
            "errors": "custom_errors",
            "parameters": "parameters_schema",
        },
        held_out=True,
    ),
]


def _download(family: Family) -> Path:
    """The package's archive. Nothing in it is installed or run."""
    folder = CACHE / re.sub(r"\W", "-", family.package)
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        wheel = [
            "--no-deps",
            "--only-binary",
            ":all:",
            "--python-version",
            "3.12.8",
            "--ignore-requires-python",
        ]
        sources = [f"-Dartifact={family.package}:jar:sources", "-DoutputDirectory=."]
        command = {
            "pip": ["pip", "download", "--quiet", *wheel, family.package],
            "go": ["go", "mod", "download", "-json", family.package],
            "mvn": ["mvn", "--quiet", "dependency:copy", *sources],
            "npm": ["npm", "pack", "--silent", "--ignore-scripts", family.package],
        }[family.client]
        print(f"Downloading {family.package}", file=sys.stderr)
        printed = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
        if family.client == "go":
            (folder / "module.zip").write_bytes(Path(json.loads(printed)["Zip"]).read_bytes())
    return next(folder.iterdir())


def _files(family: Family) -> dict[str, bytes]:
    archive, wanted = _download(family), re.compile(rf"(?:^|/)({family.paths})$")
    if family.client == "npm":
        with tarfile.open(archive) as tar:
            return {
                m[1]: tar.extractfile(name).read() for name in tar.getnames() if (m := wanted.search(name))
            }
    with zipfile.ZipFile(archive) as zipped:
        return {m[1]: zipped.read(name) for name in zipped.namelist() if (m := wanted.search(name))}


def nodes(family: Family, spec: str, shuffle: int = 0) -> list[tuple[dict, dict]]:
    """Each work, without a namespace, and its file.

    An `entity` spec node is what `wellworn learn` records. A `described` one has no key, and adds three flags
    and the verbs that the file's public functions begin with, all read from the file.
    """
    files = sorted(_files(family).items())
    found = []
    for path, data in random.Random(shuffle).sample(files, min(len(files), MOST_FILES)):
        content, entity = data.decode(), re.fullmatch(family.paths, path)[1]
        language = language_of(PurePosixPath(path)).name.replace("tsx", "typescript")
        work = {"nodeType": "sibling", "conventions": {"language": language}}
        if spec == "entity":
            work |= {"key": path, "input": {"entity": entity}}
        else:
            flags = {flag: bool(re.search(pattern, content)) for flag, pattern in family.flags.items()}
            entity = FORMS["pascal"](entity) if entity.islower() else entity
            work["input"] = {"entity": entity, **flags, "operations": _operations(content, entity)}
        found.append((work, {"path": path, "content": content}))
    return found


def _operations(content: str, entity: str) -> list[str]:
    names = ["".join(groups) for groups in _FUNCTION.findall(content)]
    skipped = {"async", *words(entity)}
    verbs = ([word for word in words(name) if word not in skipped][:1] for name in names if name[0] != "_")
    return sorted({verb for found in verbs for verb in found})


def listed(path: Path) -> list[list[tuple[dict, dict]]]:
    """The works and files of a JSON Lines file, in its order, by project and node type."""
    families: dict[tuple[str, str], list[tuple[dict, dict]]] = {}
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        work = {
            "nodeType": row["nodeType"],
            "input": row["input"],
            "conventions": {"language": row["language"]},
        }
        file = {"path": row["path"], "content": row["content"]}
        families.setdefault((row["project"], row["nodeType"]), []).append((work, file))
    return list(families.values())
