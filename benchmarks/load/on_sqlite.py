"""How far the default database goes: labeling flat out, at a team's pace, and during a large import.

python -m benchmarks.load.on_sqlite [--tasks N]
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.load.crowd import label
from benchmarks.load.database import connect
from benchmarks.load.tasks import made_up_tasks

CLIENTS = 16
TEAM = 200
SMALL_TEAM = 50
PACE_SECONDS = 5
SECONDS = 20
LONGEST_IMPORT_SECONDS = 600


def measure(tasks: int) -> None:
    from benchmarks.load.stepmark import stepmark
    from labeler.actions.projects import create_project

    with stepmark(create_project("math"), TEAM) as tool, ThreadPoolExecutor(1) as thread:
        print(f"Import: {tasks / tool.import_tasks(made_up_tasks(tasks))[0]:,.0f} tasks a second")
        print(f"Opening a batch of {tasks:,}: {tool.open_batch(tasks)[0]:.1f} s")
        print(f"{CLIENTS} clients, flat out: {label(tool.labelers[:CLIENTS], SECONDS)}")
        waits = label(tool.labelers, SECONDS, PACE_SECONDS)
        print(f"{TEAM} labelers, a task each per {PACE_SECONDS} s: {waits}")
        importing = thread.submit(tool.import_file, tool.write(made_up_tasks(tasks, seed=1)))
        waits = label(tool.labelers[:SMALL_TEAM], LONGEST_IMPORT_SECONDS, PACE_SECONDS, importing.done)
        print(
            f"{SMALL_TEAM} at that pace, during {importing.result()[0]:.0f} s of importing as many: {waits}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    tasks = parser.parse_args().tasks
    with TemporaryDirectory() as home:
        connect(Path(home))
        measure(tasks)


if __name__ == "__main__":
    main()
