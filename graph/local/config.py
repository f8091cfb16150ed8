"""The settings of the local Neo4j, and the ports that it listens on."""

import json
import socket
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

LOOPBACK = "127.0.0.1"

# Usage reports, broadcasts to the local network, and trust in proxy headers.
PRIVACY = {
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.bolt.telemetry.enabled": "false",
    "dbms.fleet_manager.enabled": "false",
    "server.fleet_discovery.enabled": "false",
    "server.http.x_forward.enabled": "false",
}

TUNING = {
    # Stop in a moment, not in ten seconds.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
    # By default a million runs leave gigabytes of transaction logs.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    # Frequent checkpoints keep the recovery after a crash short.
    "db.checkpoint.interval.time": "1m",
    "db.checkpoint.interval.tx": "10000",
    # Both are off by default, and a paused worker would hold its locks for ever.
    "db.lock.acquisition.timeout": "2m",
    "db.transaction.timeout": "10m",
}


class Ports(NamedTuple):
    bolt: int
    http: int


def browser_policy(bolt_port: int) -> dict[str, str]:
    """Without this header Browser calls outside services, even with telemetry off."""
    return {
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: "
            f"ws://{LOOPBACK}:{bolt_port}; frame-ancestors 'none'"
        )
    }


def neo4j_conf(ports: Ports, memory: str) -> str:
    settings = {
        "server.default_listen_address": LOOPBACK,
        "server.bolt.listen_address": f"{LOOPBACK}:{ports.bolt}",
        "server.bolt.advertised_address": f"{LOOPBACK}:{ports.bolt}",
        "server.http.listen_address": f"{LOOPBACK}:{ports.http}",
        "server.http.advertised_address": f"{LOOPBACK}:{ports.http}",
        "server.memory.pagecache.size": memory,
        **PRIVACY,
        **browser_policy(ports.bolt),
        **TUNING,
    }
    lines = [f"{name}={value}\n" for name, value in settings.items()]
    return "".join(["# Wellworn writes this file anew at every start.\n", *lines])


def choose_ports(record: Path) -> Ports:
    """The ports of the last start where they are still free, so that bookmarks keep working."""
    try:
        last = Ports(**json.loads(record.read_text()))
    except (FileNotFoundError, ValueError):
        last = Ports(0, 0)
    with ExitStack() as held:
        ports = Ports(*(held.enter_context(_listen(port)).getsockname()[1] for port in last))
    record.write_text(json.dumps(ports._asdict()))
    return ports


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError:
        return socket.create_server((LOOPBACK, 0))
