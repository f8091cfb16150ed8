import socket
from pathlib import Path

import pytest

from wellworn.graph.local.config import PRIVACY, TUNING, browser_policy, choose_ports


def test_a_port_is_kept_while_it_is_free(tmp_path):
    record = tmp_path / "ports.json"
    first = choose_ports(record)
    assert choose_ports(record) == first
    with socket.create_server(("127.0.0.1", first.bolt)):
        second = choose_ports(record)
    assert second.bolt not in first
    assert second.http == first.http


def test_the_compose_file_has_the_same_settings_and_publishes_on_loopback_only():
    yaml = pytest.importorskip("yaml")
    services = yaml.safe_load((Path(__file__).parents[3] / "docker-compose.yml").read_text())["services"]
    settings = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in services["neo4j"]["environment"].items()
    }
    assert settings.items() >= (PRIVACY | TUNING | browser_policy(7687)).items()
    assert {port.split(":")[0] for service in services.values() for port in service["ports"]} == {"127.0.0.1"}
