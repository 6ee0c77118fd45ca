"""The tables of the field solver and the echo simulator."""

import json
import math
import re
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from measure import THREADS, benchmarks, duration, run, table

INPUTS = Path(__file__).resolve().parents[1] / "inputs"
BOX = INPUTS / "fields/gaussian-box.yaml"
BALL = INPUTS / "fields/ball-over-slab.yaml"
OHM_PER_NEPER = 59.9584916  # The impedance of free space over 2 pi.


def poisson(build: Path) -> None:
    rows: list[list[object]] = []
    for threads in THREADS:
        runs = benchmarks(build, "^(red_black|triad)", threads)
        triad = runs["triad"]["bytes"] / runs["triad"]["s"]
        for kind in ("double", "single", "conductor"):
            sweep = runs[f"red_black/{kind}"]
            rate = sweep["bytes"] / sweep["s"]
            figures = [f"{sweep['bytes'] / sweep['nodes']:.0f}", f"{rate / 1e9:.1f}", f"{triad / 1e9:.1f}"]
            rows.append([threads, kind, duration(sweep["s"]), *figures, f"{100 * rate / triad:.0f} %"])
    table(["Threads", "Sweep of 257³", "Time", "Bytes a node", "GB/s", "Triad GB/s", "Share"], rows)

    rows = []
    cube = "size=[1, 1, 1]"
    boxes = [("mirror walls", BOX, [cube]), ("earthed walls", BOX, [cube, "walls=0"]), ("ball over slab", BALL, [])]
    for name, file, settings in boxes:
        small, medium, large = (run(build, "poisson", file, *settings, f"nodes={n}") for n in (33, 65, 257))
        # In turn, so that both methods meet the same load on the host.
        methods = [[*settings, "nodes=129", f"solver.method={method}"] for method in ("multigrid", "sor")]
        trials = [[run(build, "poisson", file, *method, repeats=1) for method in methods] for _ in range(10)]
        multigrid, sor = (min(each, key=lambda result: result["s"]) for each in zip(*trials, strict=True))
        cells = [f"{result['iterations']} in {duration(result['s'])}" for result in (small, medium, multigrid, large)]
        against = f"{sor['iterations']} in {duration(sor['s'])} ({sor['s'] / multigrid['s']:.1f}x)"
        rows.append([name, *cells, against, f"{large['mb'] * 2**20 / 257**3:.0f}"])
    table(["Box", "33³", "65³", "129³", "257³", "SOR at 129³", "Bytes a node at 257³"], rows)

    rows = []
    for ranks in (1, 2):
        result = run(build, "poisson", BOX, ranks=ranks)
        times = [duration(result["timing"][key]) for key in ("compute_s", "transfer_s")]
        rows.append([ranks, result["iterations"], f"{result['largest_error']:.2e}", *times])
    table(["Single-threaded ranks", "Iterations", "Error", "Compute", "Transfer"], rows)


def coax_bitmap(pixels: int, offset: float, coat: float) -> bytes:
    """For atlc: a wire of radius 0.4 in a shield of radius 2, which spans that many pixels inside a border."""
    side = pixels + 4

    def colour(column: int, row: int) -> bytes:
        x, y = (4 * (n + 0.5 - side / 2) / pixels for n in (column, row))
        if math.hypot(x, y) > 2:
            return b"\x00\xff\x00"
        from_wire = math.hypot(x - offset, y)
        return b"\x00\x00\xff" if from_wire < 0.4 else b"\x56\x34\x12" if from_wire < coat else b"\xff\xff\xff"

    body = b"".join(colour(column, row) for row in range(side) for column in range(side))
    header = struct.pack("<2sI4xIIiiHHII16x", b"BM", 54 + len(body), 54, 40, side, side, 1, 24, 0, len(body))
    return header + body


def atlc(bitmap: bytes) -> tuple[float, float]:
    """The impedance that it finds with its default settings, and the seconds that it takes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "coax.bmp").write_bytes(bitmap)
        start = time.perf_counter()
        printed = subprocess.check_output(["atlc", "-s", "-S", "-d", "123456=2.3", "coax.bmp"], cwd=folder, text=True)
        return float(re.findall(r"Zo=\s*([\d.]+)", printed)[0]), time.perf_counter() - start


def cables(build: Path) -> None:
    eccentric = OHM_PER_NEPER * math.acosh((0.4**2 + 2**2 - 0.5**2) / (2 * 0.4 * 2))
    coated = OHM_PER_NEPER * math.sqrt(math.log(2 / 0.4) * (math.log(0.7 / 0.4) / 2.3 + math.log(2 / 0.7)))
    rows = []
    for name, offset, coat, exact in (("Eccentric coax", 0.5, 0.0, eccentric), ("Coated coax", 0.0, 0.7, coated)):
        wire: dict[str, object] = {"x_mm": offset, "radius_mm": 0.4}
        wire |= {"insulation": {"radius_mm": coat, "permittivity": 2.3}} if coat else {}
        for grid in (128, 256, 512):
            settings = [f"wires={json.dumps([wire])}", f"grid={grid}"]
            ours = run(build, "cable", INPUTS / "cables/coax.yaml", *settings, ranks=1)
            ohm, seconds = atlc(coax_bitmap(grid, offset, coat))
            errors = [f"{abs(value / exact - 1):.1e}" for value in (ours["impedance_ohm"], ohm)]
            rows.append([name, grid, errors[0], duration(ours["s"]), errors[1], duration(seconds)])
    table(["Cross-section", "Nodes across", "tonewise error", "Time", "atlc error", "Time"], rows)


def echoes(build: Path) -> None:
    runs = benchmarks(build, "^(echo_batch|peak_flops)", THREADS[-1])
    peak = runs["peak_flops"]["flops"] / runs["peak_flops"]["s"]
    rows = []
    for degree in range(1, 9):
        row = [str(degree)]
        for cable in ("constant", "awg24"):
            batch = runs[f"echo_batch/{cable}/{degree}"]
            row += [
                f"{batch['node_stages'] / batch['s'] / 1e6:.0f}",
                f"{100 * batch['flops'] / batch['s'] / peak:.0f} %",
            ]
        rows.append(row)
    table(["Degree", "Constant R: million nodes/s", "Share of roof", "awg24: million nodes/s", "Share of roof"], rows)
    tap = run(build, "echo", INPUTS / "echoes/bridged-tap.yaml")
    print(f"The roof is {peak / 1e9:.0f} GFLOP/s. The bridged-tap example takes {duration(tap['s'])}.\n")
