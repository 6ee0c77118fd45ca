"""Computes bench/cases/bounds.csv, with no code of tonewise's own. It needs g++, NumPy, SciPy and PyYAML.

    /usr/bin/python3 bench/reference/bounds.py bench/cases/near-far-2.yaml bench/cases/twins-4.yaml

prints the table for those cases. The least Lagrangian dual bound of each lies between `lower`, the value of a feasible
mix of loadings, and `upper`, the dual function at that mix's prices. Both are computed in double precision.
"""

import argparse
import math
import sys
import time
from pathlib import Path

from binder import read_case
from column_generation import least_dual_bound

# This is enough for all the cases but mixed-16, mixed-20 and vdsl-up-12, whose whole proofs take far longer.
MOST_BOXES = 50_000
DECIMALS = 3
HEADING = (
    "# From bench/reference/bounds.py: each case's least Lagrangian dual bound, in weighted bits per symbol, is between"
    " lower and upper. Where upper is empty the branch and bound gave up, and bound is proved only as a lower limit.\n"
    "case,bound,lower,upper"
)


def row(case: Path, most_boxes: int) -> str:
    """The limits are rounded outwards, so that they hold as they are printed."""
    limits = least_dual_bound(read_case(case), most_boxes)
    scale = 10**DECIMALS
    lower = f"{math.floor(limits.lower * scale) / scale:.{DECIMALS}f}"
    upper = f"{math.ceil(limits.upper * scale) / scale:.{DECIMALS}f}" if math.isfinite(limits.upper) else ""
    return f"{case.stem},{limits.lower:.2f},{lower},{upper}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASE", help="a scenario such as those in bench/cases")
    parser.add_argument("--most-boxes", type=int, default=MOST_BOXES, help="on one tone, before the proof is given up")
    arguments = parser.parse_args()
    print(HEADING)
    for case in arguments.cases:
        start = time.monotonic()
        try:
            print(row(case, arguments.most_boxes), flush=True)
        except (OSError, ValueError, ArithmeticError) as error:
            sys.exit(f"{case.stem}: {error}")
        print(f"{case.stem} took {time.monotonic() - start:.1f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
