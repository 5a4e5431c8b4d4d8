import json

import pytest
from django.core.management import CommandError

from tests.support.factories import make_solution


def grade(stepmark, path, content):
    path.write_text(content, encoding="utf-8")
    return [tuple(json.loads(line).values()) for line in stepmark("grade", path).splitlines()]


def test_each_row_gets_its_answer_and_verdict_in_order(stepmark, tmp_path):
    rows = [
        {"response": "#### 27", "reference_answer": 27.0},
        {"response": "", "reference_answer": "1"},
        {"response": r"\boxed{0}", "reference_answer": 0},
        {"response": "A: 4", "reference_answer": None},
        {"response": "The answer is 9.", "reference_answer": "A", "problem": "Which?\n(A) 8\n(B) 9"},
    ]
    assert grade(stepmark, tmp_path / "rows.jsonl", "\n".join(map(json.dumps, rows))) == [
        ("27", "correct"),
        (None, "no_answer"),
        ("0", "correct"),
        ("4", "no_reference"),
        ("9", "wrong"),
    ]


def test_a_table_is_graded_as_people_save_it(stepmark, tmp_path):
    table = "\ufeffMy answers\nResponse;Reference Answer\nA: 1,200;1200\nA: 7;8\n"
    assert grade(stepmark, tmp_path / "rows.csv", table) == [("1,200", "correct"), ("7", "wrong")]


@pytest.mark.parametrize(
    ("second_line", "message"),
    [
        ('{"response": "A: 1', "line 2"),
        ('{"text": "A: 1"}', "line 2 has no `response`"),
        ('{"response": [1]}', "a list"),
    ],
)
def test_a_bad_row_is_named(stepmark, tmp_path, second_line, message):
    with pytest.raises(CommandError, match=message):
        grade(
            stepmark, tmp_path / "rows.jsonl", '{"response": "A: 1", "reference_answer": "1"}\n' + second_line
        )


def test_a_projects_ungraded_solutions_are_graded_and_all_of_them_again(stepmark, project):
    make_solution(project, verdict=None)
    make_solution(project, verdict="wrong")
    assert stepmark("grade", "--project", "math") == "Graded 1: 1 correct.\n"
    assert stepmark("grade", "--project", "math", "--again") == "Graded 2: 2 correct.\n"
