from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.busy_project import BusyProject
from tests.support.factories import client_for, make_user
from tests.support.routes import address, all_routes


def query_counts(busy, admin):
    counts, owner_api, admin_api = {}, client_for(busy.labeler), client_for(admin)
    for route in all_routes():
        if route.startswith("GET /api/") and not route.endswith("/schema"):
            with CaptureQueriesContext(connection) as queries:
                response = (owner_api if "/assignments/" in route else admin_api).get(address(route, busy))
                response.getvalue()
            assert response.status_code == 200, route
            counts[route] = len(queries)
    return counts


def test_no_page_makes_more_queries_as_its_data_grows(project, settings, tmp_path):
    """Every GET in the URL table, so that a new page cannot be missed."""
    settings.STEPMARK_HOME = tmp_path
    busy, admin = BusyProject(project), make_user(role="admin")
    before = query_counts(busy, admin)
    for _ in range(3):
        busy.grow()
    after = query_counts(busy, admin)
    assert {route: (before[route], after[route]) for route in after if after[route] > before[route]} == {}
