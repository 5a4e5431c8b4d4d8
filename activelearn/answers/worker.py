"""The process in which algebra runs: one JSON question a line in, one JSON reply a line out."""

import json
import logging
import resource
import signal
import sys
from contextlib import suppress

from activelearn.answers import algebra
from activelearn.answers.questions import ask


def serve(cpu_seconds: float, memory_bytes: int) -> None:
    """Reply until standard input closes. The reply is null if the question could not be settled."""
    logging.disable()
    with suppress(ValueError):  # macOS does not let a process limit its address space.
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    print("ready", flush=True)
    for line in sys.stdin:
        # With no handler the kernel ends the process, even inside one huge multiplication.
        # Counting CPU time keeps a verdict from depending on how busy the machine is.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        try:
            reply = ask(tuple(json.loads(line)), algebra)
        except Exception:  # The parser raises a bare Exception, and SymPy nearly every other kind.
            reply = None
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve(float(sys.argv[1]), int(sys.argv[2]))
