"""`wellworn serve`."""

import asyncio
import json
import os
import secrets
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NoReturn

from pydantic import ValidationError

from wellworn.cli.server.child import STOP_WITH_INPUT
from wellworn.cli.server.workers import listen, run_workers, stop_after, url_of
from wellworn.core.errors import BadInput
from wellworn.graph.database.migrations import prepare
from wellworn.graph.local import LocalNeo4j
from wellworn.graph.local.files import claim, write_private
from wellworn.graph.settings import Settings
from wellworn.home import ADDRESS_FILE, ADMIN_KEY_FILE, default_home, read_admin_key

ORPHAN_SECONDS = 10


def serve(*, home: Path | None = None, host: str = "127.0.0.1", port: int = 8470, workers: int = 1) -> None:
    """Run the server, with a Neo4j of its own unless NEO4J_URI names one.

    Parameters
    ----------
    home
        The folder for the admin key and the database. Default: WELLWORN_HOME, else your data folder.
    host
        The address to listen on.
    port
        The port to listen on; 0 takes any free one.
    workers
        How many processes answer requests.
    """
    if not 0 <= port <= 65535:
        raise BadInput(f"--port must be from 0 to 65535, not {port}.", field="port")
    if workers < 1:
        raise BadInput(f"--workers must be at least 1, not {workers}.", field="workers")
    settings = read_settings()
    home = (home or default_home()).expanduser().resolve()
    address_file = home / ADDRESS_FILE
    stop_on_signals()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        if STOP_WITH_INPUT in os.environ:
            stop_after(lambda: os.read(0, 1))
        taken = f"Wellworn is already running in {home}. Stop it, or choose another folder with --home."
        stack.enter_context(claim(home, taken))
        # A leftover address file means that the last server was killed. Its workers may still hold the port.
        patience = ORPHAN_SECONDS if address_file.exists() else 0
        address_file.unlink(missing_ok=True)
        listener = stack.enter_context(listen(host, port, patience=patience))
        address = {"url": url_of(listener), "pid": str(os.getpid())}

        # Workers are configured by the environment that they inherit.
        if not settings.admin_key:
            os.environ["WELLWORN_ADMIN_KEY"] = _admin_key(home)
        if not settings.neo4j_uri:
            print("Starting Neo4j...", file=sys.stderr)
            database = stack.enter_context(LocalNeo4j(home))
            address["passwordFile"] = str(database.password_file)
            os.environ.update(
                NEO4J_URI=database.uri,
                NEO4J_USERNAME=database.username,
                NEO4J_PASSWORD=database.password,
                NEO4J_DATABASE="neo4j",
                WELLWORN_BROWSER_URL=settings.browser_url or database.browser_url,
                WELLWORN_BROWSER_BOLT=settings.browser_bolt or database.uri,
            )
        complete = read_settings()
        asyncio.run(prepare(complete))

        address["boltUri"] = complete.browser_bolt or os.environ["NEO4J_URI"]
        if complete.browser_url:
            address["browserUrl"] = complete.browser_url
        stack.callback(address_file.unlink, missing_ok=True)
        write_private(address_file, json.dumps(address))
        _print_banner(address, "from WELLWORN_ADMIN_KEY" if settings.admin_key else home / ADMIN_KEY_FILE)
        run_workers(listener, workers)


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        variable = name if name.isupper() else f"WELLWORN_{name.upper()}"
        raise BadInput(f"{variable}: {first['msg']}", field=variable) from None


def stop_on_signals() -> None:
    """Treat SIGTERM and a closed terminal like Ctrl-C, so that clean-up runs and stops Neo4j."""
    stops = (signal.SIGINT, signal.SIGTERM)

    def unwind(*_: object) -> NoReturn:
        for number in stops:
            signal.signal(number, lambda *_: None)  # A second signal must not cut the clean-up short.
        raise KeyboardInterrupt

    for number in stops:
        signal.signal(number, unwind)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def _admin_key(home: Path) -> str:
    if not (key := read_admin_key(home)):
        key = f"ww_{secrets.token_hex(24)}"
        write_private(home / ADMIN_KEY_FILE, f"{key}\n")
    return key


def _print_banner(address: dict[str, str], key_source: Path | str) -> None:
    rows = {
        "Control Center": f"{address['url']}/",
        "GraphQL": f"{address['url']}/graphql",
        "Admin key": key_source,
        "Neo4j": address["boltUri"],
        "Neo4j Browser": address.get("browserUrl"),
        "Neo4j password": address.get("passwordFile"),
    }
    lines = [f"  {name:<16}{value}" for name, value in rows.items() if value]
    print("Wellworn is running. Ctrl-C stops it.", *lines, sep="\n", flush=True)
