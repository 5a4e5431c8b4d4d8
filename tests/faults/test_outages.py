"""Each part of a team's instance goes away while people label and a file is imported."""

import json
import threading
import time
from contextlib import closing, suppress

import psycopg2
import pytest
import requests

from tests.support.servers import wait_for
from tests.support.team import Script, team_instance

API = "/api/v1/projects/math"
TASKS = 2000


def pool(name, size):
    rows = ({"problem": f"{name} {n}", "reference_answer": "1", "steps": ["\\boxed{1}"]} for n in range(size))
    return "".join(f"{json.dumps(row)}\n" for row in rows)


class Labeler(threading.Thread):
    """Sends each label until it is acknowledged, and keeps a ledger. A label's time is its mark."""

    def __init__(self, script):
        super().__init__(daemon=True)
        self.script, self.ledger, self.stop = script, [], threading.Event()

    def run(self):
        while not self.stop.wait(0.2):
            assignment = self.insist(self.script.post, f"{API}/next").json()["assignment"]
            label = {"ratings": [1], "finish_reason": "solution", "total_time": assignment}
            self.insist(self.script.put, f"/api/v1/assignments/{assignment}/label", label)
            self.ledger.append(assignment)

    def insist(self, call, *arguments):
        def answer():
            with suppress(requests.RequestException):
                return call(*arguments)

        return wait_for(answer, 120)


@pytest.fixture
def team(tmp_path):
    (tmp_path / "pool.jsonl").write_text(pool("Queued", TASKS))
    with team_instance(tmp_path, STEPMARK_SILENCE_SECONDS="5") as team:
        team.run("project", "create", "math")
        team.run("import", "math", "pool.jsonl")
        team.run("batch", "math", "--size", TASKS)
        yield team


def test_no_acknowledged_label_is_lost_or_doubled_and_the_import_finishes(team):
    web, worker = team.serve("--no-worker"), team.work()
    token = team.run("user", "token", "admin")
    admin, labeler = Script(team, token), Labeler(Script(team, token))
    labeler.start()

    def labeling_goes_on():
        before = len(labeler.ledger)
        wait_for(lambda: len(labeler.ledger) >= before + 3)

    labeling_goes_on()
    web.kill()
    team.serve("--no-worker")
    labeling_goes_on()
    team.postgres.stop()
    time.sleep(1)
    team.postgres.start()
    labeling_goes_on()

    team.redis.stop()
    labeling_goes_on()
    upload = admin.session.post(f"{team.url}{API}/uploads?name=more.jsonl", pool("More", 3000)).json()
    with closing(psycopg2.connect(team.postgres.url)) as blocker:
        # Holds the import at its first write of solutions, until its worker has been killed.
        blocker.cursor().execute("LOCK labeler_solution IN SHARE MODE")
        started = admin.post(f"{API}/uploads/{upload['id']}/import", {}).json()
        run = f"{API}/runs/{started['id']}"
        team.redis.start()  # empty, and the run's message was never sent
        wait_for(lambda: admin.get(run).json()["stage"].startswith("Storing"))
        worker.kill()
    team.work()
    wait_for(lambda: admin.get(run).json()["state"] == "succeeded", 120)

    labeler.stop.set()
    labeler.join()
    records = admin.get(f"{API}/export/prm800k").text.splitlines()
    assert [json.loads(record)["label"]["total_time"] for record in records] == labeler.ledger
    assert admin.get(f"{API}/status").json()["verdicts"]["correct"] == TASKS + 3000
