"""Checks a fresh server against other people's tools. It needs Node.js 20 or later, and Chromium.

uv run python scripts/conformance/run.py
"""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from wellworn.cli.server.child import RunningServer, running_server

_PACKAGES = [
    "@apollo/client@4",
    "@graphql-codegen/cli@7",
    "@graphql-codegen/client-preset@6",
    "@urql/core@6",
    "graphql@16",
    "graphql-http@1",
    "graphql-ws@6",
    "rxjs@7",
    "ws@8",
    "tsx@4",
    "typescript@7",
    "@types/node@20",
]
_COMMANDS = [
    "node audit.mjs",
    "node clients.mjs",
    "npx --no -- graphql-codegen --config codegen.yml --silent",
    "npx --no -- tsc --strict --noEmit --skipLibCheck --types node --module preserve --target es2022 client.ts",
    "npx --no -- tsx client.ts",
]
_CALL = """async ([url, key]) => {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json", "x-request-id": "page" };
  const body = JSON.stringify({ query: 'mutation { setPolicy(namespace: "page", preset: "solo") { namespace } }' });
  const answer = await fetch(`${url}/graphql`, { method: "POST", headers, body }).catch(() => null);
  return answer && [(await answer.json()).data.setPolicy.namespace, answer.headers.has("wellworn-revision")];
}"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def origin(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as pages:
        threading.Thread(target=pages.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{pages.server_port}"
        pages.shutdown()


def check_origins(server: RunningServer, allowed: str, other: str) -> bool:
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page()
        answers = []
        for address in (allowed, other):
            page.goto(address)
            answers.append(page.evaluate(_CALL, list(server)))
    print(
        f"A page on the allowed origin gets {json.dumps(answers[0])}; on another, {json.dumps(answers[1])}."
    )
    return answers == [["page", True], None]


def main() -> None:
    with TemporaryDirectory(prefix="wellworn-") as name:
        folder = Path(name)
        tools = shutil.copytree(Path(__file__).parent, folder / "tools")
        (tools / "package.json").write_text("{}")
        install = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run([*install, *_PACKAGES], cwd=tools, check=True)
        with (
            origin(tools) as allowed,
            origin(tools) as other,
            running_server(folder / "home", env={"WELLWORN_ALLOWED_ORIGINS": allowed}) as server,
        ):
            env = os.environ | {"WELLWORN_URL": server.url, "WELLWORN_API_KEY": server.admin_key}
            failed = [
                line for line in _COMMANDS if subprocess.run(line.split(), cwd=tools, env=env).returncode
            ]
            failed += [] if check_origins(server, allowed, other) else ["origins"]
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
