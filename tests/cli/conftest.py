import csv
import hashlib
import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("TONEWISE", str(ROOT / "build" / "tonewise"))
BUILD = Path(COMMAND).parent
RELEASED = ROOT / "tests" / "released"
CASES = ROOT / "bench" / "cases"
BOUNDS = {name: float(bound) for name, bound, *_ in csv.reader((CASES / "bounds.csv").read_text().splitlines()[2:])}
GPU_IS_REQUIRED = os.environ.get("TONEWISE_REQUIRE_GPU", "") not in ("", "0")
TWO_LINES = "profile: adsl-down\nlines:\n  - {name: far, to_m: 5000}\n  - {name: near, from_m: 4000, to_m: 7000}\n"


class Tonewise:
    """Runs the command in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, *arguments, status=0, prefix=(), **options):
        command = [*prefix, COMMAND, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options)
        if "no usable GPU" in done.stderr and not GPU_IS_REQUIRED:
            pytest.skip("a CUDA build, and no GPU")
        assert done.returncode == status, done.stderr + done.stdout
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def refuses(self, *arguments, saying, **options):
        done = self.run(
            *arguments, "-o", "refused.npy" if arguments[0] == "channel" else "refused", status=2, **options
        )
        assert not done.stdout and not list(self.folder.glob("*refused*"))
        for part in saying:
            assert part in done.stderr


@pytest.fixture
def tonewise(tmp_path):
    return Tonewise(tmp_path)


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """The prefix of an install of the build."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    return prefix


def build_against(install, project, folder, *options):
    """Builds a user's CMake project in the folder."""
    options = ("-GNinja", f"-DCMAKE_PREFIX_PATH={install}", *options)
    subprocess.run(["cmake", "-S", project, "-B", folder, *options], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)


def run_python(*arguments, folder=ROOT):
    """What a Python that can import the built module prints."""
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    return subprocess.check_output([sys.executable, "-B", *arguments], cwd=folder, env=environment, text=True)


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def one_gigabyte():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))


def mpirun(ranks):
    """Single-threaded ranks that talk through shared memory alone."""
    if not shutil.which("mpirun") or "TONEWISE_MPI:BOOL=OFF" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("no MPI")
    options = ["--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "pml", "ob1"]
    return ["mpirun", *options, "--mca", "mpi_yield_when_idle", "1", "-x", "OMP_NUM_THREADS=1", "-n", str(ranks)]
