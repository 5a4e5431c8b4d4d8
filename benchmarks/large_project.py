"""Fills PostgreSQL with a made-up project of PRM800K's size. Import it once Django is set up."""

from django.db import connection
from django.db.models import Model

from activelearn import records
from labeler.actions.accounts import add_user
from labeler.actions.projects import create_project
from labeler.models import Assignment, Label, Problem, Project, Score, Slot, Solution, Task

SLUG = "large"
PEOPLE = 50
GENERATIONS = 10
SOLUTIONS_A_PROBLEM = 80
STEPS = [
    f"Step {n}: expanding $(x + {n})^2$ and collecting its terms gives the next line of the sum."
    for n in range(12)
]


def fill(solutions: int, labels: int) -> Project:
    """One label each, by 50 people over 100 days, in ten generations; the last is still a tenth open.

    The database must be empty: rows are numbered from 1, and refer to each other by arithmetic.
    """
    project = create_project(SLUG)
    for number in range(PEOPLE):
        add_user(f"labeler{number}", project=project)
    project.active_model = project.models.create(name="prm-1", kind="prm", origin="trained")
    project.save()
    for number in range(1, GENERATIONS + 1):
        project.batches.create(generation=number, strategy="uniform", seed=0)

    problems, tasks = solutions // SOLUTIONS_A_PROBLEM, labels + labels // GENERATIONS // 10
    stride = solutions // tasks  # spreads the labeled solutions over the whole table
    problem_of = f"({{}} - 1) / {SOLUTIONS_A_PROBLEM} + 1".format
    picked = {"solution_id": f"n * {stride}", "problem_id": problem_of(f"n * {stride}")}
    generation = f"least({GENERATIONS}, (n - 1) / {labels // GENERATIONS} + 1)"
    moment = f"now() - interval '100 days' * (1 - n::float / {labels})"
    person = f"n % {PEOPLE} + 1"

    text = "'Problem ' || n || '. ' || repeat('Find the least whole number that has this property. ', 4)"
    _insert(Problem(project=project, split="train"), problems, text=text, digest="md5(n::text)")
    _insert(
        Solution(project=project, steps=STEPS),
        solutions,
        problem_id=problem_of("n"),
        digest="md5(n::text)",
        verdict="CASE WHEN random() < 0.4 THEN 'correct' ELSE 'wrong' END",
    )
    _insert(Score(model=project.active_model), solutions, solution_id="n", value="random()")
    _insert(Task(reason="control"), tasks, batch_id=generation, **picked)
    _insert(Assignment(project=project), labels, task_id="n", user_id=person, submitted_at=moment)
    _insert(
        Slot(project=project),
        tasks,
        task_id="n",
        position="n",
        holder_id=f"CASE WHEN n <= {labels} THEN n END",
        state=f"CASE WHEN n <= {labels} THEN 'filled' ELSE 'wanted' END",
    )
    ratings: list[records.Rating] = [1, 1, 1, 1, 1, 1, 1, -1]
    label = Label(project=project, source="person", labeler="0" * 36)
    label.content = records.Label.from_ratings(STEPS, ratings, records.FinishReason.FOUND_ERROR, 276_000)
    _insert(
        label,
        labels,
        assignment_id="n",
        user_id=person,
        generation=generation,
        created_at=moment,
        first_error="n % 8",
        is_flagged="n % 200 = 0",
        **picked,
    )
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    return project


def _insert(pattern: Model, rows: int, **expressions: str) -> None:
    """Store copies of `pattern`, in which each named column is an SQL expression of the row number n."""
    fields = [field for field in pattern._meta.concrete_fields if not field.primary_key]
    copied = [field for field in fields if field.column not in expressions]
    columns = ", ".join(f'"{name}"' for name in [*(field.column for field in copied), *expressions])
    values = ", ".join(["%s"] * len(copied) + [sql.replace("%", "%%") for sql in expressions.values()])
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {pattern._meta.db_table} ({columns}) "
            f"SELECT {values} FROM generate_series(1, {rows}) n",
            [field.get_db_prep_save(getattr(pattern, field.attname), connection) for field in copied],
        )
