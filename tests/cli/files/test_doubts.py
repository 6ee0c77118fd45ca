"""What a file says in a title, a comment, a second array or an attribute is used or named too."""

import h5py
import numpy as np
import pytest
import scipy.io
from file_checks import (
    GAINS_DB,
    HLOG_DB,
    LIMITS,
    QLN_DBM_HZ,
    RANGES,
    SPACING_HZ,
    TONES,
    flat,
    lone_bits,
    read_gains,
    refused,
    solved,
    table,
)

GAINS = 10 ** (GAINS_DB / 10)
A, AB, BA, B = flat(GAINS)
NAMED = "lines: [{name: east}, {name: west}]\n"


@pytest.mark.parametrize(
    "text",
    [
        table("# tone h11 h22 h12 h21\n# measured in March\n# ---", TONES, A, B, AB, BA),
        table("tone,direct1,direct2,fext12,fext21", TONES, A, B, AB, BA),
        table("tone,west_west,west_east,east_west,east_east", TONES, B, BA, AB, A),
        table("tone,|h11|,|h12|,|h21|,|h22|", TONES, *flat(np.sqrt(GAINS))),
        table("tone,|h11|^2,|h12|^2,|h21|^2,|h22|^2", TONES, A, AB, BA, B),
        table("tone,Hlog11 (dB),Hlog12 (dB),Hlog21 (dB),Hlog22 (dB)", TONES, *flat(GAINS_DB)),
    ],
)
def test_headings_place_gains(tonewise, text):
    tonewise.write("g.csv", text)
    gains, warnings = read_gains(tonewise, NAMED + "channel: {file: g.csv}")
    assert gains == pytest.approx(GAINS, rel=1e-12) and not warnings


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (table("tone,near,far,leak,echo", TONES, A, AB, BA, B), "taken receiver by receiver"),
        (table("0", A), "heading that pandas gives"),
        (table("tone,gain (measured)", TONES, A), "taken for no unit"),
    ],
)
def test_doubtful_tables_get_a_warning(tonewise, text, warning):
    tonewise.write("g.csv", text)
    assert warning in read_gains(tonewise, "channel: {file: g.csv}")[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("tone,Insertion Loss (dB)", TONES, HLOG_DB), "only negative losses"),
        (table("", TONES, A, AB, BA), "looks like tones"),
        ("hlog\n-20,5\n-21,5\n", "decimal comma"),
    ],
)
def test_tables_that_cannot_be_meant_are_refused(tonewise, text, cause):
    tonewise.write("g.csv", text)
    refused(tonewise, "channel: {file: g.csv}", "g.csv", cause)


def test_an_empty_cell_between_tabs_keeps_its_place(tonewise):
    hlog = np.where(TONES == 42, np.nan, HLOG_DB)
    tonewise.write("t.txt", table("tone\thlog\tqln", TONES, hlog, QLN_DBM_HZ, between="\t").replace("nan", ""))
    _, bits, _ = solved(tonewise, "channel: {file: t.txt}\nnoise_dbm_hz: {file: t.txt}")
    assert list(bits.values()) == [lone_bits(hlog, QLN_DBM_HZ)]
    tonewise.write("l.txt", "name\tlength\tmin_rate_mbps\tweight\na\t3000\t\t2\nb\t2000\t1\t1\n")
    first = tonewise.json("check", tonewise.write("s.yaml", "profile: adsl-down\nlines: {file: l.txt}"))
    assert first["scenario"]["lines"][0]["weight"] == 2


def test_brackets_may_name_a_line_but_no_other_unit(tonewise):
    np.save(tonewise.folder / "g.npy", GAINS * np.eye(2))
    scenario = NAMED + RANGES + "channel: {file: g.npy}\nnoise_dbm_hz: {file: n.csv}"
    tonewise.write("n.csv", table("tone,noise (west),noise (east)", TONES, QLN_DBM_HZ + 20, QLN_DBM_HZ))
    assert solved(tonewise, scenario)[1]["east"] == lone_bits(HLOG_DB, QLN_DBM_HZ)
    tonewise.write("n.csv", table("tone,noise_dBm_per_tone", TONES, QLN_DBM_HZ))
    refused(tonewise, scenario, "must be in dBm/Hz")


def test_an_array_of_labels_is_used_or_named(tonewise):
    scipy.io.savemat(tonewise.folder / "g.mat", {"H": GAINS[::-1], "f": TONES[::-1] * SPACING_HZ})
    refused(tonewise, RANGES + "channel: {file: g.mat}", "'f'", "frequencies")
    assert read_gains(tonewise, RANGES + "channel: {file: g.mat, frequencies: f}")[0] == pytest.approx(GAINS)
    scipy.io.savemat(tonewise.folder / "g.mat", {"H": A, "tones": TONES})
    assert "'tones'" in read_gains(tonewise, "channel: {file: g.mat, variable: H}")[1]
    assert solved(tonewise, "channel: {file: g.mat, frequencies: tones}")[0] == list(TONES)


def test_matlabs_square_table_needs_its_order(tonewise):
    scipy.io.savemat(tonewise.folder / "g.mat", {"M": GAINS[:4].reshape(4, 4)})
    refused(tonewise, NAMED + "channel: {file: g.mat}", "channel.order")


def test_attributes_and_titles_that_give_units_are_named(tonewise):
    with h5py.File(tonewise.folder / "g.h5", "w") as file:
        file.create_dataset("H", data=GAINS).attrs["units"] = "amplitude"
    assert "channel.units" in read_gains(tonewise, "channel: {file: g.h5}")[1]
    tonewise.write("l.csv", "Lengths in feet\nstart,end\n0,3000\n")
    scenario = "profile: adsl-down\nlines: {file: l.csv}"
    assert "lines.units" in tonewise.run("check", tonewise.write("s.yaml", scenario)).stderr
    tonewise.write("l.csv", "length,target (MB/s)\n3000,1\n")
    refused(tonewise, scenario, "bytes or bits")


def test_a_result_is_not_written_over_its_input(tonewise):
    text = table("tone,gain", TONES, A)
    tonewise.write("tones.csv", text)
    done = tonewise.run("solve", tonewise.write("s.yaml", LIMITS + "channel: {file: tones.csv}"), "-o", ".", status=2)
    assert "reads that file" in done.stderr and (tonewise.folder / "tones.csv").read_text() == text
