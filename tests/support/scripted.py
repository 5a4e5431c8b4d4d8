"""A scripted labeler, for the API's test client or a `Script`."""

from itertools import count


def judged(steps, rate, milliseconds=30_000):
    """The body that submits `rate(step)` for each step, up to the first -1."""
    ratings = [rate(step) for step in steps]
    if -1 in ratings:
        ratings = ratings[: ratings.index(-1) + 1]
    finish_reason = "found_error" if -1 in ratings else "solution"
    return {"ratings": ratings, "finish_reason": finish_reason, "total_time": milliseconds}


def label_all(api, rate, most=None, slug="math"):
    """Label until nothing is left, or `most` tasks, and count them."""
    for done in count():
        if done == most or (response := api.post(f"/api/v1/projects/{slug}/next")).status_code == 204:
            return done
        task = response.json()
        stored = api.put(f"/api/v1/assignments/{task['assignment']}/label", judged(task["steps"], rate))
        assert stored.status_code == 200, stored.json()
    return None
