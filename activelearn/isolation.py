"""Call a function in a process of its own, so that the caller never imports torch and can always stop it.

The two sides share a temporary folder: the request goes in one file, and the child appends events to
another. Files, unlike pipes, reach the ranks that `accelerate launch` starts. The child's standard input
is a lifeline: it closes when the caller ends, however it ends, and the child then exits.
"""

import contextlib
import os
import pkgutil
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

import msgspec
import psutil

from activelearn.errors import UserError
from activelearn.progress import SILENT, Progress

Result = TypeVar("Result")

POLL_SECONDS = 0.05
OUTPUT_TAIL_CHARACTERS = 4000
MEMORY_ADVICE = (
    "Lower tokens_per_pass, turn on gradient_checkpointing or LoRA, or choose a smaller base model."
)
# torch reports a failed allocation as a plain RuntimeError on the CPU.
OUT_OF_MEMORY_SIGNS = ("out of memory", "can't allocate memory")


class Event(msgspec.Struct):
    """One line from the child: a call of `Progress`, or how the function ended."""

    name: Literal["stage", "advance", "log", "refused", "returned"]
    arguments: list[Any]


def call_isolated(
    function: str,
    request: msgspec.Struct,
    result_type: type[Result],
    progress: Progress = SILENT,
    accelerate_config: Path | None = None,
) -> Result:
    """Run `function(request, progress)`, named as "package.module:name", and give its result.

    The function's first parameter must be annotated with the request's type. `UserError` crosses over as
    it is, and running out of memory or being killed becomes one. If `progress` raises, the child is killed.
    """
    with tempfile.TemporaryDirectory(prefix="stepmark-") as name:
        folder = Path(name)
        (folder / "request").write_bytes(msgspec.json.encode(request, enc_hook=os.fspath))
        command = [*_launcher(accelerate_config), "-m", __name__, function, name]
        if accelerate_config:
            progress.log(f"Launching: {shlex.join(command)}")
        with (folder / "events").open("w+b") as events, _running(command, folder / "output") as child:
            for event in _follow(events, child, progress):
                if event.name == "returned":
                    return msgspec.convert(event.arguments[0], result_type, str_keys=True, dec_hook=_to_path)
                if event.name == "refused":
                    raise UserError(*event.arguments)
                getattr(progress, event.name)(*event.arguments)
        raise _explain_exit(child.returncode, (folder / "output").read_text(errors="replace"))


def _launcher(accelerate_config: Path | None) -> list[str]:
    if accelerate_config is None:
        return [sys.executable]
    if not accelerate_config.is_file():
        raise UserError(
            f"{accelerate_config}: no such Accelerate config. Write one with `accelerate config`."
        )
    return [sys.executable, "-m", "accelerate.commands.launch", "--config_file", str(accelerate_config)]


@contextlib.contextmanager
def _running(command: list[str], output: Path) -> Iterator[subprocess.Popen[bytes]]:
    # A session of its own keeps Ctrl-C from the child: the caller alone decides when it stops.
    with (
        output.open("wb") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        ) as child,
    ):
        try:
            yield child
        finally:
            if child.poll() is None:
                _kill_tree(psutil.Process(child.pid))


def _kill_tree(root: psutil.Process) -> None:
    for process in [*root.children(recursive=True), root]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def _follow(events: IO[bytes], child: subprocess.Popen[bytes], progress: Progress) -> Iterator[Event]:
    unfinished = b""
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(POLL_SECONDS)
        *lines, unfinished = (unfinished + events.read()).split(b"\n")
        yield from (msgspec.json.decode(line, type=Event) for line in lines)
        if child.returncode is not None:
            return
        progress.check()


def _explain_exit(code: int, output: str) -> Exception:
    # `accelerate launch` exits with 1 whatever befell a rank, and names the signal in its output.
    if code == -signal.SIGKILL or "SIGKILL" in output:
        return UserError(f"The model's process was killed, most likely for lack of memory. {MEMORY_ADVICE}")
    if code < 0:
        return UserError(
            f"The model's process was stopped by a signal ({signal.strsignal(-code)}). Try again."
        )
    return RuntimeError(f"The model's process failed:\n{output[-OUTPUT_TAIL_CHARACTERS:]}")


def _to_path(kind: type, value: Any) -> Any:
    return kind(value)


class _Reporter(Progress):
    """The child's end of the events file. Of several ranks, only the first reports progress."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.leads = os.environ.get("RANK", "0") == "0"

    def send(self, event: Event) -> None:
        if self.leads or event.name == "refused":
            self.file.write(msgspec.json.encode(event, enc_hook=os.fspath) + b"\n")

    def stage(self, name: str, total: int | None = None) -> None:
        self.send(Event("stage", [name, total]))

    def advance(self, units: int = 1) -> None:
        self.send(Event("advance", [units]))

    def log(self, message: str) -> None:
        self.send(Event("log", [message]))


def _exit_with_caller() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _call(name: str, request: bytes, progress: Progress) -> Event:
    function = pkgutil.resolve_name(name)
    request_type = next(iter(typing.get_type_hints(function).values()))
    try:
        result = function(msgspec.json.decode(request, type=request_type, dec_hook=_to_path), progress)
    except UserError as error:
        return Event("refused", [str(error)])
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError) or any(sign in str(error) for sign in OUT_OF_MEMORY_SIGNS):
            return Event("refused", [f"The model ran out of memory. {MEMORY_ADVICE}"])
        raise
    return Event("returned", [result])


def _serve(function: str, folder: Path) -> None:
    threading.Thread(target=_exit_with_caller, daemon=True).start()
    with (folder / "events").open("ab", buffering=0) as file:
        reporter = _Reporter(file)
        reporter.send(_call(function, (folder / "request").read_bytes(), reporter))


if __name__ == "__main__":
    _serve(sys.argv[1], Path(sys.argv[2]))
