"""The tests run against an installed wheel, each in a folder of its own that starts with `walk.bvh`."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import rcsf

REPOSITORY = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(REPOSITORY / "samples/walk.bvh", tmp_path)


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def walk():
    return rcsf.load(REPOSITORY / "samples/walk.bvh")


@pytest.fixture(scope="session")
def hero():
    return rcsf.load("mannequin")


@pytest.fixture(scope="session")
def command():
    """Runs the installed command, and gives its JSON."""

    def run(line, status=0):
        program = Path(sysconfig.get_path("scripts"), "rcsf")
        done = subprocess.run([program, *line.split(), "--json"], capture_output=True, check=False)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout or "null")

    return run
