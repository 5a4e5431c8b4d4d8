"""Stepmark as pip gives it to a user, in a new environment away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import follow_link
from tests.support.instance import Instance
from tests.support.labeling_screen import LabelingScreen
from tests.support.servers import find_program

ROOT = Path(__file__).parents[2]
NODE_PROGRAMS = ("node", "npm", "npx")

pytestmark = pytest.mark.timeout(900)


def run(*command, cwd, **env):
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=outside | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """A repository of the files as they are now, with nothing built."""
    git, copy = find_program("git"), tmp_path / "checkout"
    for name in run(git, "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--message", "Copy"]):
        run(git, *arguments, cwd=copy)
    return copy


def path_without_node(folder):
    """A PATH with every program of this one but Node's."""
    folder.mkdir()
    for place in map(Path, os.get_exec_path()):
        for program in place.glob("*"):
            if program.name not in NODE_PROGRAMS and not (folder / program.name).is_symlink():
                (folder / program.name).symlink_to(program)
    return str(folder)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_serves_the_labeling_page_with_its_fonts_and_runs_a_round(
    source, checkout, tmp_path, tiny_model, new_page
):
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", checkout, cwd=tmp_path)
        [target] = tmp_path.glob("stepmark-*.whl")
    else:
        target = f"git+file://{checkout}"
    venv.create(tmp_path / "venv", with_pip=True)
    programs, path = tmp_path / "venv" / "bin", path_without_node(tmp_path / "programs")
    constraints = ROOT / "constraints.txt"
    run(
        programs / "pip",
        "install",
        "--no-compile",
        "--constraint",
        constraints,
        target,
        cwd=tmp_path,
        PATH=path,
    )
    shutil.rmtree(checkout)

    (tmp_path / "home").mkdir()
    with Instance(tmp_path / "home", [programs / "stepmark"], PYTHONPATH="", PATH=path) as instance:
        server = instance.serve("--demo", "--no-worker")
        page = new_page(instance.url)
        follow_link(page, server.wait_to_print(r"http\S+/sign-in/\S+"))
        screen = LabelingScreen(page, "demo")
        expect(screen.steps).to_have_count(1)
        assert (
            page.evaluate("document.fonts.load('1em KaTeX_Main').then((fonts) => fonts[0].status)")
            == "loaded"
        )
        screen.label(-1)

        instance.run("project", "set", "demo", f"base_model={tiny_model}", "epochs=1")
        instance.run("round", "demo", "--size", 10)
        status = json.loads(instance.run("status", "demo", "--json"))
        assert (status["model"], status["generation"]) == ("prm-1", 2)
    shutil.rmtree(tmp_path / "venv")
