"""These tests wipe, freeze and kill their database, so they share one of their own in place of the session's."""

import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from neo4j import GraphDatabase

from tests.fixtures import Dice, serving
from tests.support import ADMIN_KEY, Api
from wellworn.graph.access.store import Store
from wellworn.graph.local import LocalNeo4j, config
from wellworn.graph.settings import Settings

FIXTURE = Path(__file__).parents[1] / "data/format-1.backup"


def _make_certificate(folder):
    key, now = rsa.generate_private_key(65537, 2048), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ip_address(config.LOOPBACK))])
    certificate = builder.add_extension(addresses, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    folder.mkdir(parents=True)
    (folder / "public.crt").write_bytes(certificate.public_bytes(pem))
    (folder / "private.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


@pytest.fixture(scope="session")
def own_neo4j(tmp_path_factory):
    """It begins as the committed backup, restored into a new home. It speaks TLS to those that ask."""
    home = tmp_path_factory.mktemp("restored")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NEO4J_URI", raising=False)
        command = "from wellworn.cli.main import main; main()"
        subprocess.run([sys.executable, "-P", "-c", command, "restore", FIXTURE, "--home", home], check=True)
        _make_certificate(home / "neo4j/certificates/bolt")
        tls = {"server.bolt.tls_level": "OPTIONAL", "dbms.ssl.policy.bolt.enabled": "true"}
        patch.setattr(config, "TUNING", config.TUNING | tls | {"dbms.ssl.policy.bolt.client_auth": "NONE"})
        with LocalNeo4j(home, memory="512m") as database:
            patch.undo()
            yield database


@pytest.fixture
def own_settings(own_neo4j):
    def settings(uri=own_neo4j.uri):
        return Settings(neo4j_uri=uri, neo4j_password=own_neo4j.password, admin_key=ADMIN_KEY)

    return settings


@pytest.fixture
def own_cypher(own_neo4j):
    def run(query, **parameters):
        options = {"telemetry_disabled": True, "notifications_min_severity": "OFF"}
        with GraphDatabase.driver(own_neo4j.uri, auth=("neo4j", own_neo4j.password), **options) as driver:
            return [row.values() for row in driver.execute_query(query, parameters).records]

    return run


@pytest.fixture
def served(own_settings, embedder):
    @contextmanager
    def serve(**options):
        with serving(Store(own_settings(), random=Dice(), embedder=embedder, **options)) as url:
            yield Api(url, "acme")

    return serve


@pytest.fixture
def wipe(own_neo4j, own_cypher, monkeypatch):
    """Empties the database, which `restore` then takes for a user's own."""
    monkeypatch.setenv("NEO4J_URI", own_neo4j.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", own_neo4j.password)
    return lambda: own_cypher("MATCH (n) DETACH DELETE n")
