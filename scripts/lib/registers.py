"""Holds the kernels in a log of ptxas to their budget: registers.py LOG.

A GPU thread's stack and spilled registers lie in memory, which is a hundred times further away than a register.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

MOST_STACK_BYTES = 256
ENTRY = re.compile(
    r"Compiling entry function '(\w+)'.*?(\d+) bytes stack frame, (\d+) bytes spill stores.*?Used (\d+) registers",
    re.DOTALL,
)
KERNEL = re.compile(r"tonewise::tone::(?:\(anonymous namespace\)::)?(\w+(?:<[^<>]*>)?)")


@dataclass(frozen=True, order=True)
class Kernel:
    name: str
    registers: int
    spilled_bytes: int
    stack_bytes: int

    def is_over_budget(self) -> bool:
        return self.spilled_bytes > 0 or self.stack_bytes > MOST_STACK_BYTES


def read_kernels(log: str) -> list[Kernel]:
    entries = ENTRY.findall(log)
    symbols = subprocess.check_output(["c++filt"], input="\n".join(entry[0] for entry in entries), text=True)
    kernels = []
    for symbol, (_, stack, spilled, registers) in zip(symbols.splitlines(), entries, strict=True):
        if found := KERNEL.search(symbol):
            name = found[1] + (", merged" if "device::Merged<" in symbol else "")
            kernels.append(Kernel(name, int(registers), int(spilled), int(stack)))
    return sorted(kernels)


def main() -> None:
    kernels = read_kernels(Path(sys.argv[1]).read_text())
    if not kernels:
        sys.exit(f"{sys.argv[1]} names no balancing kernel.")
    print(f"{'kernel':<44}{'registers':>10}{'spilled':>10}{'stack':>10}")
    for kernel in kernels:
        remark = "  OVER BUDGET" if kernel.is_over_budget() else ""
        print(f"{kernel.name:<44}{kernel.registers:>10}{kernel.spilled_bytes:>10}{kernel.stack_bytes:>10}{remark}")
    if any(kernel.is_over_budget() for kernel in kernels):
        sys.exit(f"No kernel may spill or have over {MOST_STACK_BYTES} bytes of stack.")


if __name__ == "__main__":
    main()
