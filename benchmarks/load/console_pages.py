"""The console's pages, each as the requests that it sends at once."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from benchmarks.load.client import Client

REPEATS = 5
PAGES = [
    ["overview", "statistics", "status"],
    ["batches", "round-estimate", "runs"],
    ["automation", "settings"],
    ["batches/10/picks"],
    ["evidence", "status"],
    ["models"],
    ["models/1", "models/1/solution"],
    ["people", "invitations"],
    ["team", "team/agreement"],
    ["team/1"],
    ["review"],
    ["review/1"],
    ["gold", "gold/suggestions"],
    ["export", "export/prm800k/count"],
    ["audit"],
    ["problems"],
    ["problems?q=no+such+words"],
    ["problems?labeled=false"],
    ["problems/1"],
    ["solutions"],
    ["solutions?before=1000"],
    ["solutions?verdict=wrong&labeled=true"],
    ["solutions?verdict=undecided"],
    ["solutions?generation=1"],
    ["solutions?q=Problem+17."],
    ["solutions?split=test"],
    ["solutions?step=no+such+words"],
    ["solutions/1"],
    ["labels"],
    ["labels?before=1000"],
    ["labels?person=labeler7&generation=2"],
    ["labels?mark=revised"],
    ["labels?q=Problem+17."],
    ["labels?step=no+such+words"],
    ["labels?step=expanding"],
    ["labels/1"],
]


def time_pages(client: Client, slug: str) -> Iterator[tuple[str, float]]:
    """Give each page's median wait for its last answer, in milliseconds."""
    with ThreadPoolExecutor(max(map(len, PAGES))) as threads:
        for requests in PAGES:
            paths, waits = [f"/api/v1/projects/{slug}/{request}" for request in requests], []
            for _ in range(REPEATS):
                started = time.perf_counter()
                list(threads.map(partial(client.call, "GET"), paths))
                waits.append((time.perf_counter() - started) * 1000)
            yield ", ".join(requests), median(waits)
