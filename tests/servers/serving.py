"""Starts zou's servers and nginx on loopback, and talks to them."""

import http.client
import os
import socket
import struct
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PATIENCE_SECONDS = 30
BEGIN, END, PARAMS, STDIN, STDOUT, STDERR = 1, 3, 4, 5, 6, 7


@dataclass(frozen=True)
class Response:
    status: int
    headers: list[tuple[str, str]]
    body: bytes
    errors: str = ""

    @property
    def text(self) -> str:
        return self.body.decode()

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name.lower()), None)


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.01)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def connect(address: int | Path) -> socket.socket:
    """To a port of loopback, or to the socket at a path."""
    if isinstance(address, int):
        return socket.create_connection(("127.0.0.1", address), PATIENCE_SECONDS)
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(PATIENCE_SECONDS)
    try:
        connection.connect(str(address))
    except OSError:
        connection.close()
        raise
    return connection


def is_listening(address: int | Path) -> bool:
    try:
        connect(address).close()
    except OSError:
        return False
    return True


@contextmanager
def server(command: Sequence[str | Path], address: int | Path, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("ab") as output, subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                                    cwd=log.parent) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(address), f"{command[0]} to listen")
            if process.returncode is not None:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            yield process
        finally:
            process.terminate()


@contextmanager
def pool(command: Sequence[str | Path], path: Path, directives: str) -> Iterator[subprocess.Popen[bytes]]:
    """Runs `zou --fpm` or php-fpm on the socket at `path`. Its configuration and its log lie beside that."""
    configuration, log = path.with_suffix(".conf"), path.with_suffix(".log")
    configuration.write_text(f"[global]\nerror_log = {log}\n[www]\nlisten = {path}\nlisten.mode = 0666\n{directives}\n")
    with server([*command, "-F", "-R", "-y", configuration], path, log) as process:
        yield process


@contextmanager
def nginx_with(folder: Path, port: int, http_block: str) -> Iterator[None]:
    """Runs nginx with those directives, which make it listen on `port`. All its files are in `folder`."""
    configuration = folder / f"nginx-{port}.conf"
    configuration.write_text(f"""
        daemon off; pid {folder}/nginx-{port}.pid; {"user root;" if os.geteuid() == 0 else ""}
        events {{}}
        http {{
            include /etc/nginx/mime.types; access_log off; client_max_body_size 64m;
            {"".join(f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "fastcgi", "proxy", "uwsgi", "scgi"))}
            {http_block}
        }}""")
    with server(["/usr/sbin/nginx", "-e", "stderr", "-c", configuration], port, folder / "nginx.log"):
        yield


@contextmanager
def nginx(folder: Path, root: Path, pools: Sequence[Path]) -> Iterator[int]:
    """Serves `root` and hands PHP to the pools in turn. It yields its port."""
    port = free_port()
    http_block = f"""
        upstream php {{ {"".join(f"server unix:{path};" for path in pools)} }}
        server {{
            listen 127.0.0.1:{port}; root {root}; index index.php;
            location / {{ try_files $uri $uri/ /index.php$is_args$args; }}
            location ~ \\.php(/|$) {{
                fastcgi_split_path_info ^(.+?\\.php)(/.*)$;
                include /etc/nginx/fastcgi.conf;
                fastcgi_param PATH_INFO $fastcgi_path_info;
                fastcgi_param HTTP_HOST $http_host;
                fastcgi_pass php;
            }}
        }}"""
    with nginx_with(folder, port, http_block):
        yield port


def fetch(port: int, target: str, body: bytes | None = None, headers: Mapping[str, str] = {}, method: str = "") -> Response:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method or ("GET" if body is None else "POST"), target, body, dict(headers))
        response = connection.getresponse()
        return Response(response.status, response.getheaders(), response.read())
    finally:
        connection.close()


def send_raw(address: int | Path, request: bytes) -> bytes:
    """All that the server sends before it closes the connection."""
    received = b""
    with connect(address) as connection:
        try:
            connection.sendall(request)
            while block := connection.recv(1 << 16):
                received += block
        except ConnectionError:
            pass
    return received


def records(kind: int, content: bytes) -> bytes:
    pieces = [content[start:start + 60000] for start in range(0, len(content), 60000)] or [b""]
    return b"".join(struct.pack(">BBHHxx", 1, kind, 1, len(piece)) + piece for piece in pieces)


def call_fastcgi(address: int | Path, variables: Mapping[str, str], body: bytes = b"") -> Response | None:
    """None if the connection ends before the response does."""
    pairs = b"".join(struct.pack(">II", len(name) | 1 << 31, len(value.encode()) | 1 << 31) + (name + value).encode()
                     for name, value in variables.items())
    received = send_raw(address, records(BEGIN, struct.pack(">H6x", 1)) + records(PARAMS, pairs) + records(PARAMS, b"")
                        + (records(STDIN, body) if body else b"") + records(STDIN, b""))
    streams: dict[int, bytes] = {}
    while len(received) >= 8:
        kind, size, padding = struct.unpack(">xB2xHBx", received[:8])
        streams[kind] = streams.get(kind, b"") + received[8:8 + size]
        received = received[8 + size + padding:]
    if END not in streams:
        return None
    head, _, text = streams[STDOUT].partition(b"\r\n\r\n")
    headers = [(name, value.strip()) for name, _, value in (line.partition(":") for line in head.decode().split("\r\n"))]
    return Response(int(dict(headers).get("Status", "200")[:3]), headers, text, streams.get(STDERR, b"").decode())
