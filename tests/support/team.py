"""An instance as a team runs it, on PostgreSQL and Redis, and scripts that call its API."""

from contextlib import contextmanager

import requests

from tests.support.instance import Instance
from tests.support.servers import Postgres, Redis


@contextmanager
def team_instance(home, **env):
    """Nothing of Stepmark's is started yet. The servers are `.postgres` and `.redis`."""
    with (
        Postgres() as postgres,
        Redis() as redis,
        Instance(home, DATABASE_URL=postgres.url, REDIS_URL=redis.url, **env) as instance,
    ):
        instance.postgres, instance.redis = postgres, redis
        yield instance


class Script:
    """Calls a running instance with a token, the way that the tests' API client is called."""

    def __init__(self, instance, token):
        self.url = instance.url
        self.session = requests.Session()
        self.session.headers["Authorization"] = f"Token {token.strip()}"

    def get(self, path):
        return self.session.get(self.url + path, timeout=60)

    def post(self, path, body=None):
        return self.session.post(self.url + path, json=body, timeout=60)

    def put(self, path, body):
        return self.session.put(self.url + path, json=body, timeout=60)

    def patch(self, path, body):
        return self.session.patch(self.url + path, json=body, timeout=60)
