"""Times the console's requests at 1,000,000 solutions and 100,000 labels, on a throwaway PostgreSQL.

python -m benchmarks.console_pages [--labels N]
"""

import argparse
import os
import tempfile
import time
from statistics import median

import django

from tests.support.servers import Postgres

REPEATS = 5
REQUESTS = [
    "overview",
    "statistics",
    "status",
    "people",
    "audit",
    "problems",
    "problems?q=no such words",
    "problems?labeled=false",
    "problems/1",
    "solutions",
    "solutions?before=1000",
    "solutions?verdict=wrong&labeled=true",
    "solutions?verdict=undecided",
    "solutions?generation=1",
    "solutions?q=Problem 17.",
    "solutions?split=test",
    "solutions?step=no such words",
    "solutions/1",
    "labels",
    "labels?before=1000",
    "labels?person=labeler7&generation=2",
    "labels?mark=revised",
    "labels?q=Problem 17.",
    "labels?step=no such words",
    "labels?step=expanding",
    "labels/1",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=100_000, help="with ten times as many solutions")
    labels = parser.parse_args().labels
    with Postgres() as database, tempfile.TemporaryDirectory() as home:
        os.environ |= {"DATABASE_URL": database.url, "STEPMARK_HOME": home}
        os.environ["DJANGO_SETTINGS_MODULE"] = "labeler.settings"
        django.setup()
        from benchmarks.large_project import fill
        from labeler.management.base import prepare_database

        prepare_database()
        report(fill(10 * labels, labels).slug)


def report(slug: str) -> None:
    """Print each request's median time through the whole of Django, without a network."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from labeler.actions.accounts import add_user, issue_token

    token = issue_token(add_user("admin", admin=True))
    client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})
    print("| Request | Queries | Median, ms |\n|---|---|---|")
    for request in REQUESTS:
        times = []
        for _ in range(REPEATS):
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                response = client.get(f"/api/v1/projects/{slug}/{request}")
                times.append(time.perf_counter() - started)
            assert response.status_code == 200, response.content
        print(f"| `{request}` | {len(queries)} | {median(times) * 1000:.0f} |")


if __name__ == "__main__":
    main()
