"""The server that holds a run: a private local one, or the caller's."""

import os
import queue
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from akin._errors import AkinError
from akin._options import ServerOptions, format_flags
from akin._process import Process

DEFAULT_DATA_DIRECTORY = ".akin"
START_POLL_SECONDS = 0.005


@dataclass(frozen=True)
class Store:
    """Where runs are kept. Credentials go in the environment, since other users can read a command line."""

    flags: dict[str, Any]
    environment: dict[str, str]

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Store:
        """Removes `data` and the ServerOptions from `options`, and returns the store that they describe."""
        flags = {name: options.pop(name) for name in ServerOptions.__annotations__ if name in options}
        environment = {"AKIN_TOKEN": flags.pop("token")} if "token" in flags else {}
        data = options.pop("data", None)
        if "server" in flags and data is not None:
            raise ValueError("give data or server, not both: a server keeps its own runs")
        if "server" not in flags:
            location = os.fspath(data or os.environ.get("AKIN_DATA") or DEFAULT_DATA_DIRECTORY)
            is_database = "://" in location or "=" in location
            # A result must find its run after the working directory has changed.
            environment["AKIN_DATA"] = location if is_database else os.path.abspath(location)
        return cls(flags, environment)

    def read_token(self) -> str:
        if "token_file" in self.flags:
            return Path(self.flags["token_file"]).read_text(encoding="utf-8").strip()
        return {**os.environ, **self.environment}.get("AKIN_TOKEN", "")

    def format_arguments(self, command: list[str], options: Mapping[str, Any], *positional: object) -> list[str]:
        return [*command, *format_flags({**options, **self.flags}), "--", *map(str, positional)]

    def run_command(self, command: list[str], options: Mapping[str, Any], *positional: object) -> bytes:
        """Runs the binary against this store, and returns its standard output."""
        with Process(self.format_arguments(command, options, *positional), self.environment) as process:
            return process.read_output()


@contextmanager
def serve_store(store: Store) -> Iterator[Store]:
    """Yields a store with a `server` flag. For a local store it starts a private server, on loopback with a token."""
    if "server" in store.flags:
        yield store
        return
    addresses: queue.SimpleQueue[str] = queue.SimpleQueue()

    def find_address(log_line: str) -> None:
        if match := re.search(r"msg=serving grpc=(\S+)", log_line):
            addresses.put(match[1])

    credentials = {"AKIN_TOKEN": secrets.token_urlsafe()}
    arguments = ["serve", "--private", "--listen=127.0.0.1:0", "--http="]
    with Process(arguments, store.environment | credentials, find_address) as server:
        while addresses.empty():
            if server.wait_for_exit(START_POLL_SECONDS):
                server.read_output()
                raise AkinError("the private server exited before it started listening")
        yield Store({"server": addresses.get()}, credentials)
