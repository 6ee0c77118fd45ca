"""Plants each of errors.py in a copy of the source, and fails unless the property tests notice every one.

An argument, such as Shannon, keeps only the tests whose names start with it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from errors import ERRORS

ROOT = Path(__file__).resolve().parents[2]


def tests_pass(copy, pattern):
    environment = {name: value for name, value in os.environ.items() if name != "TONEWISE_BUILD_DIR"}
    folder = subprocess.check_output([copy / "scripts/build", "tonewise_tests"], text=True, env=environment).strip()
    command = [f"{folder}/tonewise_tests", f"--gtest_filter={pattern}", "--gtest_fail_fast"]
    return subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode == 0


def is_noticed(copy, pattern, error):
    file = copy / error.file
    source = file.read_text()
    if source.count(error.right) != 1:
        sys.exit(f"{error.file} must hold this exactly once: {error.right}")
    file.write_text(source.replace(error.right, error.wrong))
    noticed = not tests_pass(copy, pattern)
    file.write_text(source)
    print(f"{'noticed' if noticed else 'MISSED '}  {error.name}", flush=True)
    return noticed


def main():
    chosen = {pattern: errors for pattern, errors in ERRORS.items() if pattern.startswith("".join(sys.argv[1:]))}
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "tonewise"
        shutil.copytree(
            ROOT,
            copy,
            ignore=lambda at, names: [n for n in names if Path(at) == ROOT and n.startswith(("build", "dist", ".git"))],
        )
        if not all(tests_pass(copy, pattern) for pattern in chosen):
            sys.exit("The tests fail with no error planted.")
        noticed = [is_noticed(copy, pattern, error) for pattern, errors in chosen.items() for error in errors]
    sys.exit(0 if all(noticed) else "The tests missed an error.")


if __name__ == "__main__":
    main()
