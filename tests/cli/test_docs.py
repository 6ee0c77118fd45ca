import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT

BUILD = Path(COMMAND).parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def outline(text):
    """Without the figures, whose last digits depend on the processor."""
    return re.sub(r"[\d.]+(e[-+]\d+)?( m?s\b)?", "0", text).split()


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/cable.md", "docs/poisson.md", "docs/echo.md"])
def test_the_commands_shown_print_what_is_shown(tonewise, page):
    shutil.copytree(ROOT / "inputs", tonewise.folder / "inputs")
    for text in blocks(page, "yaml"):
        tonewise.write(text.split()[1], text)
    examples = [
        example for block in blocks(page, "console") for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
    ]
    assert examples
    for example in examples:
        command, shown = example.split("\n", 1)
        printed = tonewise.run(*shlex.split(command)[1:], status=3 if "Infeasible" in shown else 0).stdout
        assert not shown or outline(printed) == outline(shown)


def test_the_python_examples_run(tonewise):
    tonewise.run("check", ROOT / "inputs/adsl-near-far.yaml")
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    script = "\n".join(blocks("docs/python.md", "python"))
    assert "assert" in script
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, check=True)


def test_the_cpp_example_builds_against_an_install_and_runs(tonewise):
    prefix, project = tonewise.folder / "prefix", tonewise.folder / "project"
    project.mkdir()
    (project / "CMakeLists.txt").write_text(blocks("docs/cpp.md", "cmake")[0])
    (project / "two_links.cpp").write_text(blocks("docs/cpp.md", "cpp")[0])
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    tonewise.run("check", prefix / "share/tonewise/inputs/adsl-near-far.yaml")
    subprocess.run(["cmake", "-GNinja", "-S", project, "-B", project, f"-DCMAKE_PREFIX_PATH={prefix}"], check=True)
    subprocess.run(["cmake", "--build", project], check=True)
    assert subprocess.check_output([project / "two_links"], text=True) == blocks("docs/cpp.md", "text")[0]
    assert "tonewise" in subprocess.check_output([prefix / "bin/tonewise", "--version"], text=True)
    assert not any("kokkos" in path.read_text().lower() for path in prefix.rglob("*.cmake"))
