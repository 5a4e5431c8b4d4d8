"""No Docker engine is needed: the file's own commands and environment are run as plain processes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.support.instance import Instance
from tests.support.servers import Postgres, Redis, find_program, wait_for

ROOT = Path(__file__).parents[2]
PASSWORD = "p@ss/w:rd"


def compose_config(**variables):
    command = [find_program("docker-compose"), "--env-file", os.devnull, "--profile", "gpu", "config"]
    env = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run([*command, "--format", "json"], cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    return json.loads(compose_config(POSTGRES_PASSWORD=PASSWORD, WORKER_QUEUES="default").stdout)["services"]


def test_the_file_holds_no_secret_and_asks_for_one():
    refused = compose_config()
    assert refused.returncode != 0
    assert "Put POSTGRES_PASSWORD in .env" in refused.stderr


def test_every_service_has_a_health_check_and_only_the_web_server_is_published(services):
    assert {name for name, service in services.items() if "healthcheck" in service} == {
        *("web", "worker", "gpu-worker", "postgres", "redis")
    }
    assert [(name, port["host_ip"]) for name, one in services.items() for port in one.get("ports", [])] == [
        ("web", "127.0.0.1")
    ]
    assert services["gpu-worker"]["profiles"] == ["gpu"]


def test_its_commands_and_health_checks_work_in_its_environment(services, tmp_path):
    with Postgres() as postgres, Redis() as redis, Instance(tmp_path, command=[]) as instance:
        on_loopback = {
            "postgres:5432/stepmark": f"127.0.0.1:{postgres.port}/postgres",
            "redis:6379": f"127.0.0.1:{redis.port}",
            "0.0.0.0": "127.0.0.1",
            "8000": str(instance.port),
        }

        def here(text):
            return re.sub("|".join(map(re.escape, on_loopback)), lambda found: on_loopback[found[0]], text)

        def is_healthy(name):
            check = [here(word) for word in services[name]["healthcheck"]["test"][1:]]
            return subprocess.run(check, env=instance.env, capture_output=True).returncode == 0

        environment = services["web"]["environment"]
        instance.env |= {name: here(value) for name, value in environment.items()}
        instance.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        assert not is_healthy("web")
        assert not is_healthy("worker")

        for name in ("web", "worker", "gpu-worker"):
            assert services[name]["environment"] == environment
            instance.start(*map(here, services[name]["command"]))
        wait_for(lambda: is_healthy("web") and requests.get(f"{instance.url}/healthz/ready").ok, 180)
        assert is_healthy("worker")

        requests.get(f"{instance.url}/api/v1/me")
        logged = json.loads(instance.processes[0].wait_to_print(r"\{.*Unauthorized.*\}"))
        assert (logged["levelname"], logged["status_code"]) == ("WARNING", 401)


def test_behind_tls_djangos_deployment_checks_find_nothing(tmp_path):
    with Instance(tmp_path, STEPMARK_URL="https://stepmark.example") as instance:
        assert "no issues" in instance.run("check", "--deploy", "--fail-level", "WARNING")
