import json

import pytest

from tests.support.scripted import label_all
from tests.support.servers import wait_for
from tests.support.team import Script, team_instance
from tests.support.trained_models import BAD, GOOD

API = "/api/v1/projects/math"
BATCH = 30
RUINOUS_RATE = 30


@pytest.fixture
def admin(tmp_path, tiny_model):
    rows = (
        {"problem": f"Problem {number}", "reference_answer": "1", "steps": [*steps, f"\\boxed{{{answer}}}"]}
        for number in range(300)
        for steps, answer in ((GOOD, 1), (BAD, 2))
    )
    (tmp_path / "pool.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    with team_instance(tmp_path, STEPMARK_SILENCE_SECONDS="24") as team:
        training = [f"base_model={tiny_model}", "epochs=8", "learning_rate=0.003"]
        team.run("project", "create", "math", "control_share=0.4", "wrong_share=0.5", *training)
        team.run("import", "math", "pool.jsonl")
        team.serve()
        yield Script(team, team.run("user", "token", "admin"))


def test_three_generations_run_unattended_and_a_ruined_model_is_not_promoted(admin):
    settings = {"batch_size": BATCH, "retrain_after": BATCH, "label_budget": 3 * BATCH, "cap": 100}
    assert admin.patch(f"{API}/automation", {"is_on": True, **settings}).ok

    def label_a_batch_and_wait_for_its_round(number):
        wait_for(lambda: admin.get(f"{API}/status").json()["queue"]["open"])
        assert label_all(admin, lambda step: -1 if step == "oops" else 1, most=BATCH) == BATCH
        ended = ["succeeded"] * number
        wait_for(lambda: [run["state"] for run in admin.get(f"{API}/runs?kind=round").json()] == ended, 300)

    label_a_batch_and_wait_for_its_round(1)
    label_a_batch_and_wait_for_its_round(2)
    assert admin.patch(f"{API}/settings", {"learning_rate": RUINOUS_RATE}).ok
    label_a_batch_and_wait_for_its_round(3)

    checks = admin.get(f"{API}/evidence").json()["checks"]
    assert [check["outcome"] for check in checks] == ["first", "passed", "worse"]
    status = admin.get(f"{API}/status").json()
    assert (status["model"], status["generation"], status["labels"]) == ("prm-2", 3, 3 * BATCH)
    assert status["queue"] == {"open": 0, "leased": 0}
    assert admin.get(f"{API}/batches").json()[0]["model"] in ("prm-1", "prm-2")
