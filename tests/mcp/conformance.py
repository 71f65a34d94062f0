"""The official conformance scenarios. They need Node 22: python -m tests.mcp.conformance"""

import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import requests

from tests.mcp.clients import new_token
from tests.rig import Rig

SUITE = ["npx", "--yes", "@modelcontextprotocol/conformance@0.2.0-alpha.12", "server"]
SCENARIOS = {
    "2026-07-28": "tools-list caching dns-rebinding-protection http-header-validation"
    " server-stateless",
    "2025-11-25": "server-initialize ping tools-list dns-rebinding-protection",
}


class WithToken(BaseHTTPRequestHandler):
    """The suite cannot send one."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: value.strip() for name, value in self.headers.items()}
        headers["Authorization"] = f"Bearer {self.server.token}"
        reply = requests.request(
            self.command, self.server.target, data=body, headers=headers, timeout=30
        )
        self.send_response(reply.status_code)
        self.send_header("Content-Type", reply.headers.get("Content-Type", "text/plain"))
        self.end_headers()
        self.wfile.write(reply.content)

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Rig(Path(folder)) as rig,
        ThreadingHTTPServer(("127.0.0.1", 0), WithToken) as relay,
    ):
        relay.target, relay.token = f"{rig.start().url}/mcp", new_token(rig)
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        for version, names in SCENARIOS.items():
            for name in names.split():
                url = f"http://127.0.0.1:{relay.server_port}/mcp"
                options = ["--url", url, "--spec-version", version, "--scenario", name]
                ran = subprocess.run([*SUITE, *options], capture_output=True, text=True, cwd=folder)
                lines = (ran.stdout + ran.stderr).splitlines()
                print(
                    version,
                    name,
                    *(one for one in lines if "Passed" in one or "FAILURE" in one),
                    sep="\n  ",
                )
