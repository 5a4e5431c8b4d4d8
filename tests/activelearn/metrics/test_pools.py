import pytest

from activelearn.metrics import Pool, evaluate_pools


def pool_of(*samples, **tags):
    """Each sample is (answer, is right, its PRM score or None)."""
    pool = Pool(tags)
    for answer, correct, score in samples:
        pool.add(answer, correct, {} if score is None else {"prm": score})
    return pool


def at_full_size(*samples):
    curves = evaluate_pools([pool_of(*samples)]).best_of_n
    return {method: curve[len(samples)] for method, curve in curves.items()}


def test_equivalent_answers_vote_together():
    halves = [(answer, False, 0.1) for answer in ["0.5", r"\frac12", r"x = \sqrt{1/4}"]]
    solved = at_full_size(*halves, ("3", True, 0.2), ("3", True, 0.2))
    assert solved == {"prm": 1, "majority": 0, "prm_vote": 1, "pass": 1}


def test_right_answers_vote_together_however_they_are_written():
    assert at_full_size(("52", True, 0), ("52_8", True, 0), ("7", False, 0))["majority"] == 1


def test_a_sample_without_an_answer_or_a_score_uses_up_a_draw_and_is_never_picked():
    report = evaluate_pools([pool_of((None, False, 0.9), ("4", False, None), ("3", True, 0.1))])
    assert report.best_of_n["prm"] == pytest.approx({1: 1 / 3, 2: 2 / 3, 3: 1})


def test_scores_that_are_logits_weigh_a_vote_as_probabilities():
    assert at_full_size(("3", True, -0.1), ("3", True, -0.1), ("4", False, 1.0))["prm_vote"] == 1


def test_a_pool_smaller_than_n_is_drawn_whole():
    report = evaluate_pools([pool_of(("3", True, 0.5)), pool_of(*[("4", False, 0.5)] * 5)])
    assert report.best_of_n["prm"] == {1: 0.5, 2: 0.5, 4: 0.5, 5: 0.5}
    assert (report.samples, report.smallest_pool) == (6, 1)


def test_problems_are_split_by_pass_rate_and_by_each_tag_that_is_not_an_id():
    pools = [
        pool_of(
            *[(str(k < right), k < right, 0.5) for k in range(4)],
            level=f"{2 if right else 10}",
            id=f"{right}",
        )
        for right in [2, 0, 4, 1, 3]
    ]
    report = evaluate_pools(pools)
    assert [part.best_of_n["pass"][1] for part in report.difficulty] == [1, 0.75, 0.5, 0.25, 0]
    assert list(report.tags) == ["level"]
    levels = report.tags["level"]
    assert [(part.name, part.problems, part.best_of_n["pass"][4]) for part in levels] == [
        ("2", 4, 1),
        ("10", 1, 0),
    ]
