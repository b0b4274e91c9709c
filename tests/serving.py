"""A real server in a process of its own."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

KEY = "the-key-that-the-tests-use"
_PATIENCE_SECONDS = 120


def eventually(condition, what="the condition"):
    """The first true result of `condition`."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(0.02)
    return result


def children_of(process):
    """Their ids. A server's only children are its refits."""
    found = []
    for children in Path(f"/proc/{process}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, children.read_text().split())
    return found


class InProcess(httpx.BaseTransport):
    """To an ASGI `app` on an AnyIO blocking portal, with no server."""

    def __init__(self, loop, app):
        self._loop, self._app = loop, httpx.ASGITransport(app)

    def handle_request(self, request):
        response = self._loop.call(self._app.handle_async_request, request)
        content = self._loop.call(response.aread)
        return httpx.Response(response.status_code, headers=response.headers, content=content)


class Client:
    """`api` sends the key, to paths under /api/v1."""

    def __init__(self, transport=None):
        self.api = httpx.Client(
            headers={"Authorization": f"Bearer {KEY}"},
            timeout=_PATIENCE_SECONDS,
            transport=transport,
            trust_env=False,
        )

    def aim_at(self, url):
        self.url, self.api.base_url = url, f"{url}/api/v1"

    def health(self):
        return self.api.get(f"{self.url}/health")

    def wait_until_ready(self):
        eventually(lambda: self.health().is_success, "readiness")

    def results(self, path, **query):
        response = self.api.get(path, params=query)
        assert response.status_code == 200, response.text
        return response.json()["results"]

    def refits(self):
        return self.results("/refits")


class Server(Client):
    def __init__(self, folder, db, options, variables):
        super().__init__()
        self._output, self._log = Path(folder) / "output", Path(folder) / "log"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("RATEAGAIN_")}
        command = [sys.executable, "-m", "rateagain", "serve", "--db", db, "--port", 0, *options]
        with self._output.open("w") as output, self._log.open("w") as log:
            self.process = subprocess.Popen(
                map(str, command),
                env=inherited | {"RATEAGAIN_API_KEY": KEY} | variables,
                stdout=output,
                stderr=log,
                start_new_session=True,  # So that its refits can be ended with it.
            )

    @property
    def output(self):
        return self._output.read_text()

    @property
    def log(self):
        return self._log.read_text()

    def events(self):
        return [json.loads(line) for line in self.log.splitlines()]

    def wait_until_listening(self):
        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"Serving (http://\S+)", self.output)

        self.aim_at(eventually(address, "the address")[1])

    def stop(self):
        """The exit status after SIGTERM."""
        self.process.terminate()
        return self.process.wait(_PATIENCE_SECONDS)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def serving(db, *options, ready=True, **variables):
    """`rateagain serve` on a free port. `variables` go into its environment."""
    with TemporaryDirectory() as folder:
        server = Server(folder, db, options, variables)
        try:
            server.wait_until_listening()
            if ready:
                server.wait_until_ready()
            yield server
        finally:
            server.api.close()
            server.kill()
