from labeler.queries.pool import count_unlabeled, unlabeled_solutions
from tests.support.factories import make_label, make_problem, make_solution, queue_tasks


def test_the_quick_count_of_candidates_is_the_pools_size(project):
    labeled, retired, _ = queue_tasks(project, 3).tasks.all()
    make_label(labeled.solution, [-1])
    project.problems.filter(pk=retired.problem_id).update(is_retired=True)
    twice = make_solution(project)
    held_out = make_solution(project, problem=make_problem(project, split="test"))
    for solution in (twice, twice, held_out):
        make_label(solution, [-1])
    make_solution(project, problem=make_problem(project, is_retired=True))
    make_label(make_solution(project), [1], "give_up")
    make_solution(project)
    assert count_unlabeled(project) == unlabeled_solutions(project).count() == 2
