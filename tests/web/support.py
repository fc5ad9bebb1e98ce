"""The real server, started by the command."""

import json
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.command import COMMAND

JSON = {"Content-Type": "application/json"}
MARKUP = "</textarea></script><script>alert(1)</script><img src=x onerror=alert(2)><!--"
HOSTILE = f"{MARKUP}\x1b[31m\u202e"
HOSTILE_AS_TEXT = MARKUP + r"\u001b[31m\u202e"
MAZE = {"task": "maze"}
ENDLESS = MAZE | {"rows": "201", "cols": "201", "min_distance": "19000", "max_attempts": "1000000"}
"""No maze is that long, and looking for one takes many minutes."""


class Server(NamedTuple):
    url: str
    process: subprocess.Popen

    def connect(self):
        address = urlsplit(self.url)
        return closing(HTTPConnection(address.hostname, address.port, timeout=100))

    def request(self, method, path, body=None, headers=JSON):
        with self.connect() as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def ask(self, what, settings, status=200, **more):
        body = json.dumps({"settings": settings, **more})
        found, text = self.request("POST", f"/api/{what}", body)
        assert found == status, text
        return json.loads(text)


@contextmanager
def serving(*flags, env=None):
    """Fails if the server ever prints a traceback."""
    command = [*COMMAND, "serve", "--port", "0", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", env=env, **pipes) as process:
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            yield Server(url, process)
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()
