"""A real S3 server on loopback, and a proxy before it that logs, delays and spoils requests."""

import json
import os
import shutil
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import httpx

from support.servers import eventually, running

KEY, SECRET, BUCKET = "test-key-id", "test-secret-value", "nightly"


def weed():
    return shutil.which("weed")


@contextmanager
def seaweed(home):
    """Gives the port of its S3 interface."""
    identity = {
        "name": "tests",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Read", "Write", "List", "Tagging"],  # An Admin's write would create a missing bucket.
    }
    (home / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in names]
    ports = {name: listener.getsockname()[1] for name, listener in zip(names, listeners, strict=True)}
    for listener in listeners:
        listener.close()
    command = [
        *(weed(), "server", f"-dir={home}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.preStopSeconds=0"),
        *("-s3", "-s3.port.iceberg=0", f"-s3.config={home / 's3.json'}"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with running(command, {"PATH": os.environ["PATH"], "HOME": str(home)}, home / "log"):
        with httpx.Client(base_url=f"http://127.0.0.1:{ports['filer.port']}", trust_env=False, timeout=60) as filer:
            eventually(lambda: filer.post(f"/buckets/{BUCKET}/").is_success)
            # A new master waits 15 s before it makes the first volume.
            eventually(lambda: filer.put(f"/buckets/{BUCKET}/ready", content=bytes(2 << 20)).is_success)
            eventually(lambda: filer.get(f"http://127.0.0.1:{ports['s3.port']}/").status_code)
        yield ports["s3.port"]


def variables(port, cache):
    """Even a client that ignored the keys would look for others on loopback only."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_METADATA_ENDPOINT": f"http://127.0.0.1:{port}/metadata",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_SHARED_CREDENTIALS_FILE": str(cache / "no-credentials"),
        "KDUMP_CACHE": str(cache),
        "NO_PROXY": "*",
    }


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def is_listing(self):
        return "list-type" in self.target

    def __str__(self):
        return f"{self.method} {unquote(self.target)}"


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    #: Close the connection after this many bytes of the body.
    cut_at: int | None = None


class LoopbackServer(ThreadingHTTPServer):
    """Answers each request with `answer(request)`. With None for a reply, it drops the connection."""

    request_queue_size = 256

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.port, self.requests = answer, self.server_address[1], []
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that left is no news."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.requests.append(request)
        reply = self.server.answer(request)
        self.close_connection = reply is None or reply.cut_at is not None
        if reply:
            self.send_response_only(reply.status)
            for name, value in (reply.headers | {"content-length": len(reply.body)}).items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(reply.body[: reply.cut_at])

    do_GET = do_PUT = do_POST = do_DELETE = serve

    def log_message(self, *arguments):
        pass


class Proxy(LoopbackServer):
    """Refuses conditional writes, as Alibaba's OSS does. Set `meddle(request, forward)` to do more."""

    def __init__(self, upstream_port, delay_s=0):
        self.upstream_port, self.delay_s, self.meddle = upstream_port, delay_s, None
        self._own = threading.local()
        super().__init__(self._answer)

    def _answer(self, request):
        time.sleep(self.delay_s)
        if request.method != "GET" and {"if-match", "if-none-match"} & request.headers.keys():
            return Reply(501, b"<Error><Code>NotImplemented</Code></Error>")
        return self.meddle(request, self.forward) if self.meddle else self.forward(request)

    def forward(self, request):
        if not hasattr(self._own, "connection"):
            self._own.connection = HTTPConnection("127.0.0.1", self.upstream_port)
        self._own.connection.request(request.method, request.target, request.body or None, request.headers)
        answer = self._own.connection.getresponse()
        headers = {k.lower(): v for k, v in answer.getheaders() if k.lower() != "transfer-encoding"}
        return Reply(answer.status, answer.read(), headers)
