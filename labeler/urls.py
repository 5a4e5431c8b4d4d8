"""The URL table. Each API module lists its own routes."""

from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView

from labeler import pages

API_MODULES = [
    "labeling",  # first, as routes are tried in order and these get most requests
    "accounts",
    "audit",
    "batches",
    "browsing",
    "exports",
    "fine_tuning",
    "generation",
    "gold",
    "guides",
    "history",
    "imports",
    "invitations",
    "model_runs",
    "overview",
    "people",
    "projects",
    "review",
    "reward_models",
    "rounds",
    "runs",
    "sessions",
    "standing",
    "team",
]

urlpatterns = [
    path("healthz", pages.health),
    path("healthz/ready", pages.readiness),
    path("api/v1/schema", SpectacularAPIView.as_view()),
    *(path("api/v1/", include(f"labeler.api.{module}")) for module in API_MODULES),
    re_path(r"^sign-in(?:/|$)", pages.public_page),
    re_path(r"^(?!api/|static/)", pages.page),
]
handler404 = pages.not_found
handler500 = pages.server_error
