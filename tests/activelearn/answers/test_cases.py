import json
from pathlib import Path

import pytest

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["response"][-40:])
def test_a_response_that_trips_other_graders_gets_a_fair_verdict(grader, case):
    [grade] = grader.grade([(case["response"], case["reference_answer"])])
    assert grade.verdict in case["accept"]
