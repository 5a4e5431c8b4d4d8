"""Call a function in a process of its own, so that the caller never imports torch and can always stop it.

The two sides share a temporary folder: each request goes in a file, and the child appends events to
another. Files, unlike pipes, reach the ranks that `accelerate launch` starts. The child's standard input
is a lifeline: it closes when the caller ends, however it ends, and the child then exits.
"""

import contextlib
import itertools
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import msgspec
import psutil

from activelearn.errors import UserError
from activelearn.progress import SILENT, Progress

Result = TypeVar("Result")

POLL_SECONDS = 0.02
OUTPUT_TAIL_CHARACTERS = 4000
MEMORY_ADVICE = (
    "Lower tokens_per_pass, turn on gradient_checkpointing or LoRA, or choose a smaller base model."
)


class Event(msgspec.Struct):
    """One line from the child: a call of `Progress`, or how the function ended."""

    name: Literal["stage", "advance", "log", "refused", "returned"]
    arguments: list[Any]


class Isolated:
    """A child process for several calls, which may keep a model loaded between them. For one thread.

    It starts at the first call. After a call that did not return, the next one starts a new process.
    """

    def __init__(self, accelerate_config: Path | None = None) -> None:
        self.accelerate_config = accelerate_config
        self.child: _Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self, function: str, request: msgspec.Struct, result_type: type[Result], progress: Progress = SILENT
    ) -> Result:
        """Run `function(request, progress)`, named as "package.module:name", and give its result.

        The function's first parameter must be annotated with the request's type. `UserError` crosses over
        as it is, and running out of memory or being killed becomes one. If `progress` raises, the child
        is killed.
        """
        try:
            if self.child is None:
                self.child = _Child(_launcher(self.accelerate_config))
                if self.accelerate_config:
                    progress.log(f"Launching: {shlex.join(self.child.command)}")
            result = self.child.call(function, request, progress)
        except BaseException:
            self.close()
            raise
        return msgspec.convert(result, result_type, str_keys=True, dec_hook=to_path)

    def close(self) -> None:
        if self.child is not None:
            self.child.kill()
            self.child = None


def call_isolated(
    function: str,
    request: msgspec.Struct,
    result_type: type[Result],
    progress: Progress = SILENT,
    accelerate_config: Path | None = None,
) -> Result:
    """Make one call of `Isolated.call` in a new process, through `accelerate launch` if given a config."""
    with Isolated(accelerate_config) as child:
        return child.call(function, request, result_type, progress)


class _Child:
    """The caller's end of a running process."""

    def __init__(self, launcher: list[str]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="stepmark-"))
        self.events = (self.folder / "events").open("w+b")
        self.calls = itertools.count()
        self.command = [*launcher, "-m", "activelearn.isolated_child", str(self.folder)]
        # The child imports just what the caller would, not whatever lies in the working folder.
        env = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "PYTHONSAFEPATH": "1",
        }
        with (self.folder / "output").open("wb") as output:
            # A session of its own keeps Ctrl-C from the child: the caller alone decides when it stops.
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=env,
                start_new_session=True,
            )

    def call(self, function: str, request: msgspec.Struct, progress: Progress) -> Any:
        unfinished = self.folder / "request"
        unfinished.write_bytes(function.encode() + b"\n" + msgspec.json.encode(request, enc_hook=os.fspath))
        unfinished.rename(self.folder / f"request-{next(self.calls)}")
        for event in self._follow(progress):
            if event.name == "returned":
                return event.arguments[0]
            if event.name == "refused":
                raise UserError(*event.arguments)
            getattr(progress, event.name)(*event.arguments)
        output = (self.folder / "output").read_text(errors="replace")
        if self.process.returncode > 0 and not (self.folder / "started").exists():
            cause = output.strip().rpartition("\n")[2]
            raise UserError(
                f"The model's process did not start. If there is an Accelerate config, check it. ({cause})"
            )
        raise _explain_exit(self.process.returncode, output)

    def kill(self) -> None:
        with self.process, self.events:
            if self.process.poll() is None:
                root = psutil.Process(self.process.pid)
                for process in [*root.children(recursive=True), root]:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _follow(self, progress: Progress) -> Iterator[Event]:
        unfinished = b""
        while self.process.returncode is None:
            progress.check()
            time.sleep(POLL_SECONDS)
            self.process.poll()
            *lines, unfinished = (unfinished + self.events.read()).split(b"\n")
            yield from (msgspec.json.decode(line, type=Event) for line in lines)


def _launcher(accelerate_config: Path | None) -> list[str]:
    if accelerate_config is None:
        return [sys.executable]
    if not accelerate_config.is_file():
        raise UserError(
            f"{accelerate_config}: no such Accelerate config. Write one with `accelerate config`."
        )
    return [sys.executable, "-m", "accelerate.commands.launch", "--config_file", str(accelerate_config)]


def _explain_exit(code: int, output: str) -> Exception:
    # `accelerate launch` exits with 1 whatever befell a rank, and names the signal in its output.
    if code == -signal.SIGKILL or "SIGKILL" in output:
        return UserError(f"The model's process was killed, most likely for lack of memory. {MEMORY_ADVICE}")
    if code < 0:
        return UserError(
            f"The model's process was stopped by a signal ({signal.strsignal(-code)}). Try again."
        )
    return RuntimeError(f"The model's process failed:\n{output[-OUTPUT_TAIL_CHARACTERS:]}")


def to_path(kind: type, value: Any) -> Any:
    return kind(value)
