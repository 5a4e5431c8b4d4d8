import json
from collections import Counter

import pytest

from tests.support.public_data import FOLDER, needs_public_data

pytestmark = needs_public_data


def rows(name):
    return [json.loads(line) for line in (FOLDER / name).read_text(encoding="utf-8").splitlines()]


def test_every_gsm8k_flag_agrees(grader):
    samples = [
        (sample, row["ground_truth"])
        for row in rows("pools/gsm8k_n4.jsonl")
        for sample in row.values()
        if isinstance(sample, dict)
    ]
    verdicts = [grade.verdict for grade in grader.grade((one["solution"], truth) for one, truth in samples)]
    assert [verdict == "correct" for verdict in verdicts] == [one["is_correct"] for one, _ in samples]
    assert (len(verdicts), verdicts.count("no_answer")) == (5276, 11)


@pytest.mark.parametrize(("name", "right"), [("llama8b_n32", 1406), ("llama3b_n256", 1320)])
def test_under_one_in_a_hundred_llama_answers_is_undecided(grader, name, right):
    pairs = [
        (one, row["answer"]) for row in rows(f"pools/math500_{name}.jsonl") for one in row["completions"]
    ]
    counts = Counter(grade.verdict for grade in grader.grade(pairs))
    assert counts["undecided"] < len(pairs) / 100
    assert counts["correct"] == pytest.approx(right, rel=0.015)


def test_the_qwen_pool_differs_from_its_flags_only_in_their_nine_mistakes(grader):
    samples = rows("pools/qwen_n8_scored.jsonl")
    grades = grader.grade(("\n\n".join(one["steps"]), one["ground_truth_answer"]) for one in samples)
    pairs = zip(samples, grades, strict=True)
    differing = [
        one["ground_truth_answer"]
        for one, grade in pairs
        if (grade.verdict == "correct") != one["is_correct"]
    ]
    assert Counter(differing) == {r"\text{4:30 p.m.}": 8, "10{,}000": 1}


def test_every_math500_solution_gives_its_own_reference_answer(grader):
    grades = grader.grade((row["solution"], row["answer"]) for row in rows("problems/math500.jsonl"))
    assert {grade.verdict for grade in grades} == {"correct"}
