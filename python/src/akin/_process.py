"""Child processes of the akin binary."""

import functools
import importlib.metadata
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Self

from akin._errors import AkinError
from akin._inputs import replace_temporary_paths

ERROR_PREFIX = "akin: "
EXIT_SUCCESS, EXIT_USAGE, EXIT_STOP_RULE_UNMET = 0, 2, 3
# Longer than the time that the binary gives a labeler to submit answers in flight.
TERMINATE_TIMEOUT_SECONDS = 20


@functools.cache
def find_binary() -> str:
    """Returns the path of the binary that was installed with this package, whether or not it is on the PATH."""
    for file in importlib.metadata.files("akin") or []:
        if file.name in ("akin", "akin.exe"):
            return os.path.normpath(file.locate())
    raise AkinError("the akin package was installed without its binary: reinstall it")


def print_message(line: str) -> None:
    print(line, end="", file=sys.stderr, flush=True)


class Process:
    """One command of the binary. It ends with the `with` block, or with the interpreter.

    `on_message` receives each line of standard error except the command's error. If it is None, standard error is
    inherited.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        on_message: Callable[[str], None] | None = print_message,
    ) -> None:
        self._error = ""
        self._stdout = tempfile.TemporaryFile()  # noqa: SIM115 (closed by __exit__)
        # In its own process group, it does not receive the terminal's Ctrl-C, which the interpreter handles.
        self._process = subprocess.Popen(
            [find_binary(), *arguments],
            env={**os.environ, **environment, "AKIN_PARENT_PID": str(os.getpid())},
            stdin=subprocess.DEVNULL if on_message else None,
            stdout=self._stdout,
            stderr=subprocess.PIPE if on_message else None,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._watcher = threading.Thread(target=self._watch, args=[on_message], daemon=True)
        self._watcher.start()

    def _watch(self, on_message: Callable[[str], None] | None) -> None:
        if self._process.stderr and on_message:
            with self._process.stderr as lines:
                for line in map(replace_temporary_paths, lines):
                    if line.startswith(ERROR_PREFIX):
                        self._error = line.removeprefix(ERROR_PREFIX).strip()
                    else:
                        on_message(line)
        self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(TERMINATE_TIMEOUT_SECONDS)
        finally:
            self._process.kill()
            self._process.wait()
            self._stdout.close()

    def wait_for_exit(self, timeout: float) -> bool:
        """Returns whether the process has exited, after at most `timeout` seconds."""
        self._watcher.join(timeout)
        return self._process.poll() is not None

    def read_output(self) -> bytes:
        """Waits for the process, and returns its standard output or raises its error."""
        while not self.wait_for_exit(1):
            pass
        # A descendant that inherited standard error can keep the watcher from ending.
        self._watcher.join(1)
        exit_code = self._process.returncode
        if exit_code not in (EXIT_SUCCESS, EXIT_STOP_RULE_UNMET):
            error_type = ValueError if exit_code == EXIT_USAGE else AkinError
            raise error_type(self._error or f"the akin binary exited with status {exit_code}")
        self._stdout.seek(0)
        return self._stdout.read()
