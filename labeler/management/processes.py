"""Child processes that start together and stop together."""

import ctypes
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Self

from activelearn.errors import UserError

GRACE_SECONDS = 15
PR_SET_PDEATHSIG = 1


def worker_command(queue: str) -> list[str]:
    return [sys.executable, "-P", "-m", "labeler", "worker", "--queues", queue]


class Children:
    """Use it in a `with`: Ctrl-C, a closed terminal, a kill or one child's death ends them all."""

    def __init__(self, commands: dict[str, list[str]]) -> None:
        self._commands = commands
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._stopping = False

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._request_stop)
        for name, command in self._commands.items():
            self._processes[name] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, preexec_fn=_stop_with_parent
            )
        return self

    def wait(self, until: Callable[[], bool] = lambda: False) -> bool:
        """Return True once `until` holds, or False when asked to stop."""
        while not self._stopping:
            if until():
                return True
            time.sleep(0.2)
            for name, process in self._processes.items():
                if process.poll() is not None and not self._stopping:
                    raise UserError(f"The {name} stopped with status {process.returncode}.")
        return False

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for process in self._processes.values():
            try:
                process.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()

    def _request_stop(self, *_: object) -> None:
        self._stopping = True


def _stop_with_parent() -> None:
    """A web server that outlived a killed `serve` would keep the port from the next one."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
