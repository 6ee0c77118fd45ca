"""Runs clang-tidy on every C++ file that a build folder compiles.

Most of clang-tidy's time goes on third-party headers, once per file. So each target is checked as one translation unit.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LEFT_OUT = ("-march=", "-mprefer-vector-width", "-Werror", "-O")


def sources(file: Path) -> list[str]:
    """The file, or those that it stands for if CMake has made it for a unity build."""
    return re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [str(file)]


def groups(build: Path) -> dict[tuple[str, tuple[str, ...]], list[str]]:
    """The source files, by their target and the flags that compile them."""
    found: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")
        flags = tuple(word for word in words[1:output] if not word.startswith(LEFT_OUT))
        found[words[output + 1].partition(".dir/")[0], flags].extend(sources(Path(entry["file"])))
    return found


def check(unit: Path, flags: tuple[str, ...]) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(unit), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    (build / "tidy").mkdir(exist_ok=True)
    by_flags = groups(build)
    units = [build / "tidy" / f"{index}.cpp" for index in range(len(by_flags))]
    for unit, files in zip(units, by_flags.values(), strict=True):
        unit.write_text("".join(f'#include "{file}"  // NOLINT\n' for file in files))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, units, (flags for _, flags in by_flags)))) else 1


if __name__ == "__main__":
    sys.exit(main())
