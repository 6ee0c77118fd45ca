"""What the tests of input files share: one small binder, and ways to see what the command has read."""

import numpy as np
from conftest import rows_of

SPACING_HZ = 4312.5
TONES = np.arange(40, 46)
LIMITS = "power_dbm: 30\nmask_dbm_hz: -40\n"
RANGES = "tones: {ranges: [[40, 45]]}\n"
# Power gains in dB as (tone, receiver, transmitter), all different, so that any swap or shift shows.
GAINS_DB = np.array([[-47, -83], [-91, -31]]) - np.arange(6)[:, None, None] * np.array([[3, 1], [2, 4]])
HLOG_DB = GAINS_DB[:, 0, 0]
QLN_DBM_HZ = np.array([-120, -131, -112, -126, -109, -138])


def table(header, *columns, between=","):
    rows = [between.join(map(str, row)) for row in zip(*columns, strict=True)]
    return "\n".join([header, *rows] if header else rows) + "\n"


def flat(gains):
    """The columns of a row for each tone."""
    return gains.reshape(len(gains), -1).T


def lone_bits(hlog_db, qln_dbm_hz=-140):
    """Of one line that sends at its mask, with the default gap. NaN is no data."""
    snr = 10 ** ((-40 + np.asarray(hlog_db) - qln_dbm_hz - 12.95) / 10)
    return np.nan_to_num(np.minimum(np.floor(np.log2(1 + snr)), 15)).astype(int).tolist()


def read_gains(tonewise, scenario, *options):
    """The gains that the command has read, and its warnings."""
    done = tonewise.run("channel", tonewise.write("s.yaml", LIMITS + scenario), "-o", "read.npy", *options)
    return np.load(tonewise.folder / "read.npy"), done.stderr


def solved(tonewise, scenario):
    """The tones, each line's bits on them, and the warnings."""
    done = tonewise.run("solve", tonewise.write("s.yaml", LIMITS + scenario), "-o", "out")
    rows = rows_of(tonewise.folder / "out/tones.csv")
    bits = {name: [int(row["bits"]) for row in rows if row["line"] == name] for name in {row["line"] for row in rows}}
    return sorted({int(row["tone"]) for row in rows}), bits, done.stderr


def refused(tonewise, scenario, *saying):
    tonewise.refuses("solve", tonewise.write("s.yaml", LIMITS + scenario), saying=saying)
