"""Drives headless Chromium through its DevTools protocol. It can reach nothing but loopback."""

import base64
import json
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 90


class Tab:
    def __init__(self, channel: socket.socket) -> None:
        self._channel, self._received, self._calls = channel, b"", 0
        self._session: dict[str, str] = {}
        self._is_loaded = False
        self.faults: list[str] = []  # Scripts that threw, and requests that the server failed.
        target = self._call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self._call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Network"):
            self._call(f"{domain}.enable")

    def visit(self, url: str) -> None:
        self._call("Page.navigate", url=url)
        self._await_page()

    def type(self, selector: str, text: str) -> None:
        """In one step, since a timer of the page may move the focus."""
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus(); document.execCommand('insertText', false, {json.dumps(text)})")

    def follow(self, selector: str) -> None:
        """Clicks what leads to another page."""
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")
        self._await_page()

    def texts(self, selector: str) -> list[str]:
        """As they are rendered."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(element => element.innerText)")

    def evaluate(self, expression: str) -> Any:
        answer = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['result']['description']}")
        return answer["result"].get("value")

    def screenshot(self) -> bytes:
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])

    def _await_page(self) -> None:
        while not self._is_loaded:
            self._receive()

    def _call(self, method: str, **parameters: object) -> dict[str, Any]:
        self._calls += 1
        self._is_loaded = False
        self._channel.sendall(json.dumps({"id": self._calls, "method": method, "params": parameters, **self._session}).encode() + b"\0")
        while (message := self._receive()).get("id") != self._calls:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def _receive(self) -> dict[str, Any]:
        while b"\0" not in self._received:
            if not (block := self._channel.recv(1 << 16)):
                raise RuntimeError("Chromium has ended")
            self._received += block
        text, self._received = self._received.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params", {})
        self._is_loaded |= event == "Page.loadEventFired"
        if event == "Runtime.exceptionThrown":
            self.faults.append(json.dumps(details["exceptionDetails"]))
        if event == "Network.responseReceived" and details["response"]["status"] >= 500:
            self.faults.append(details["response"]["url"])
        return message


@contextmanager
def chromium(folder: Path) -> Iterator[Tab]:
    ours, theirs = socket.socketpair()
    ours.settimeout(PATIENCE_SECONDS)
    # It reads commands from descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh", "chromium", "--headless", "--no-sandbox", "--remote-debugging-pipe",
               "--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
               "--window-size=1280,900", f"--user-data-dir={folder}/profile"]
    with (folder / "chromium.log").open("wb") as log, subprocess.Popen(command, stdin=theirs, stdout=log, stderr=log), ours:
        theirs.close()
        yield Tab(ours)  # Closing the channel ends the browser.
