"""The tonewise command, which the wheel carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    command = Path(__file__).parent / "bin" / "tonewise"
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that.
    os.environ["LD_ORIGIN_PATH"] = str(command.parent)  # Without /proc, the loader finds its libraries by this.
    os.execv(command, ["tonewise", *sys.argv[1:]])


if __name__ == "__main__":
    main()
