import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from conftest import TWO_LINES, one_gigabyte, rows_of, settings

TONES = 12
FREQUENCIES = (40 + np.arange(TONES)) * 4312.5
# Amplitudes with few enough bits that their squares are exact in single precision too.
AMPLITUDES = np.random.default_rng(1).integers(1, 200, (TONES, 3, 3)) * 2.0**-24 * (1 + 127 * np.eye(3))
GAINS = AMPLITUDES**2
TONES_LAST = "axes: [receiver, transmitter, tone]"


def save_h5(path, **arrays):
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file.create_dataset(name, data=values, compression="gzip")


def save_mat73(path, values):
    """As MATLAB does: HDF5 behind a 512-byte header, with the axes reversed."""
    with h5py.File(path, "w", userblock_size=512) as file:
        parts = np.rec.fromarrays([values.real.T, values.imag.T], names="real,imag")
        file.create_dataset("H", data=np.asarray(parts)).attrs["MATLAB_class"] = np.bytes_("double")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def save_long(path, header):
    rows = [(k, n + 1, m + 1, GAINS[k, n, m]) for k, n, m in np.ndindex(GAINS.shape)]
    np.savetxt(path, rows, fmt=["%d", "%d", "%d", "%.17g"], delimiter=",", header=header, comments="")


def save_npy(values):
    def save(path):
        with open(path, "wb") as file:
            np.save(file, values)

    return save


def save_octave_text(path, **arrays):
    """As Octave's save does by default."""
    text = "# Created by Octave 7.3.0\n"
    for name, values in arrays.items():
        kind = "complex matrix" if np.iscomplexobj(values) else "matrix"
        cell = (lambda z: f"({z.real},{z.imag})") if np.iscomplexobj(values) else str
        if values.ndim == 2:
            size, rows = "rows: {}\n# columns: {}".format(*values.shape), values
        else:
            size, rows = f"ndims: 3\n {' '.join(map(str, values.shape))}", values.reshape(-1, 1, order="F")
        text += (
            f"# name: {name}\n# type: {kind}\n# {size}\n"
            + "".join(f" {' '.join(map(cell, row))}\n" for row in rows)
            + "\n\n"
        )
    path.write_text(text)


def save_octave_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_group("H").attrs["OCTAVE_NEW_FORMAT"] = 1
        file["H"].update(type=np.bytes_("matrix"), value=GAINS.transpose(1, 2, 0).T)


def save_half(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("H", GAINS.shape, "f8", chunks=(2, 3, 3))[:6] = GAINS[:6]


def copy_latest(path):
    """h5py 3.16 with HDF5 2.0 wrote AMPLITUDES * 1j there with libver="latest", both plainly and in gzip chunks."""
    shutil.copyfile(Path(__file__).with_name("complex-latest.h5"), path)


FORMS = {
    "flat.npy": (save_npy(GAINS.reshape(TONES, 9)), ""),
    "flat.mat": (
        lambda path: scipy.io.savemat(path, {"H": GAINS.reshape(TONES, 9, order="F")}),
        "order: transmitter-first",
    ),
    "struct.mat": (
        lambda path: scipy.io.savemat(
            path, {"b": {"note": "x", "in": {"H": GAINS}, "f": FREQUENCIES}}, do_compression=True
        ),
        "frequencies: b.f",
    ),
    "octave.mat": (lambda path: save_octave_text(path, H=AMPLITUDES * 1j, f=FREQUENCIES[None]), "frequencies: f"),
    "octave.txt": (lambda path: save_octave_text(path, H=GAINS.reshape(TONES, 9)), "order: receiver-first"),
    "octave.h5": (save_octave_hdf5, TONES_LAST),
    "octave-as-stored.h5": (save_octave_hdf5, "order: transmitter-first, variable: H/value"),
    "latest.h5": (copy_latest, "variable: plain"),
    "latest-packed.h5": (copy_latest, "variable: packed"),
    "big-endian.npy": (save_npy(GAINS.astype(">f8")), ""),
    "SINGLE.NPY": (save_npy(GAINS.astype("f4")), ""),
    "fortran.npy": (save_npy(np.asfortranarray(GAINS)), ""),
    "complex.npy": (save_npy(AMPLITUDES * 1j), ""),
    "complex-single.npy": (save_npy((-AMPLITUDES).astype(">c8")), ""),
    "amplitude.npy": (save_npy(AMPLITUDES), "units: Amplitude"),
    "db.npy": (save_npy(10 * np.log10(GAINS)), "units: dB"),
    "transposed.npy": (save_npy(GAINS.transpose(0, 2, 1)), "order: transmitter-first"),
    "draws.npy": (save_npy(np.stack([GAINS.T * 2, GAINS.T], -1)), "axes: [transmitter, receiver, tone, draw], draw: 1"),
    "v5.mat": (lambda path: scipy.io.savemat(path, {"H": GAINS, "f": FREQUENCIES, "note": "x"}), "frequencies: f"),
    "v7.mat": (
        lambda path: scipy.io.savemat(path, {"H": AMPLITUDES.transpose(1, 2, 0) * 1j}, do_compression=True),
        TONES_LAST,
    ),
    "v73.mat": (lambda path: save_mat73(path, AMPLITUDES.transpose(1, 2, 0) * 1j), TONES_LAST),
    "plain.h5": (lambda path: save_h5(path, gains=GAINS, f=FREQUENCIES), "frequencies: f"),
    "nested.hdf5": (lambda path: save_h5(path, **{"a/H": AMPLITUDES + 0j, "b/H": GAINS * 2}), "variable: /a/H"),
    "wide.txt": (lambda path: np.savetxt(path, GAINS.reshape(TONES, 9), header="gains"), ""),
    "loss.csv": (
        lambda path: np.savetxt(path, -10 * np.log10(GAINS.reshape(TONES, 9)), delimiter=";"),
        "units: loss-db",
    ),
    "long.csv": (lambda path: save_long(path, "Tone,Receiver,Transmitter,Gain"), ""),
    "bare-long.csv": (lambda path: save_long(path, ""), "layout: long"),
}


def scenario_for(tonewise, name, keys=""):
    return tonewise.write("s.yaml", f"channel: {{file: {name}, {keys}}}\npower_dbm: 3\n")


def solved_bits(tonewise, name, keys=""):
    assert not tonewise.run("solve", scenario_for(tonewise, name, keys), "-o", "out").stderr
    return [row["bits"] for row in rows_of(tonewise.folder / "out/tones.csv")]


@pytest.mark.parametrize("name", FORMS)
def test_one_channel_in_every_form_gives_the_same_bits(tonewise, name):
    save, keys = FORMS[name]
    save(tonewise.folder / name)
    np.save(tonewise.folder / "clean.npy", GAINS)
    assert solved_bits(tonewise, "clean.npy") == solved_bits(tonewise, name, keys)
    tonewise.run("channel", "s.yaml", "-o", "again.npy")
    np.testing.assert_allclose(np.load(tonewise.folder / "again.npy"), GAINS, rtol=1e-14)


def test_written_channels_open_elsewhere_and_read_back(tonewise):
    tonewise.write("model.yaml", TWO_LINES)
    for extension in ("npy", "csv", "h5", "mat"):
        tonewise.run("channel", "model.yaml", "-o", f"g.{extension}")
    gains = np.load(tonewise.folder / "g.npy")
    assert np.array_equal(scipy.io.loadmat(tonewise.folder / "g.mat")["H"], gains)
    assert np.array_equal(np.loadtxt(tonewise.folder / "g.csv", delimiter=",")[:, 1:], gains.reshape(223, 4))
    with h5py.File(tonewise.folder / "g.h5") as file:
        assert np.array_equal(file["H"], gains) and file["f"][0] == 33 * 4312.5
    expected = tonewise.json("solve", "model.yaml")["lines"]
    for channel in ("{file: g.csv}", "{file: g.h5, frequencies: f}", "{file: g.mat, frequencies: f}"):
        assert tonewise.json("solve", "model.yaml", *settings(f"channel={channel}"))["lines"] == expected
    assert (
        "not be written over"
        in tonewise.run("channel", "model.yaml", *settings("channel.file=g.npy"), "-o", "g.npy", status=2).stderr
    )


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_a_vector_of_any_whole_type_is_one_line(tonewise, kind):
    losses_db = np.arange(40, 47, dtype=kind)
    scipy.io.savemat(tonewise.folder / "g.mat", {"loss": losses_db, "lines": 1})
    np.save(tonewise.folder / "g.npy", losses_db)
    for name in ("g.mat", "g.npy"):
        tonewise.run("channel", scenario_for(tonewise, name, "units: loss-db"), "-o", "read.npy")
        np.testing.assert_allclose(np.load(tonewise.folder / "read.npy"), 10 ** (losses_db[:, None, None] / -10))


def test_noise_may_be_a_row_among_other_arrays(tonewise):
    noise = np.linspace(-130, -100, TONES)
    scipy.io.savemat(tonewise.folder / "b.mat", {"H": GAINS, "noise": noise, "f": FREQUENCIES})
    np.savetxt(tonewise.folder / "noise.txt", noise)
    scenario = scenario_for(tonewise, "b.mat")
    named, plain = (settings(f"noise_dbm_hz={{file: {name}}}") for name in ("b.mat, variable: noise", "noise.txt"))
    assert tonewise.json("solve", scenario, *named)["lines"] == tonewise.json("solve", scenario, *plain)["lines"]
    tonewise.refuses("solve", scenario, *settings("noise_dbm_hz={file: b.mat}"), saying=["noise_dbm_hz.variable"])


def claim_huge(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("H", (4096, 256, 256), "f8", chunks=(1, 16, 16))


@pytest.mark.parametrize(
    ("name", "save", "saying"),
    [
        ("cube.npy", save_npy(GAINS[:3].transpose(1, 2, 0)), "channel.axes"),
        ("db.npy", FORMS["db.npy"][0], "channel.units: db"),
        ("loss.csv", FORMS["loss.csv"][0], "loss-db"),
        ("long.csv", FORMS["bare-long.csv"][0], "channel.layout"),
        ("two.h5", FORMS["nested.hdf5"][0], "channel.variable"),
        ("v7.mat", FORMS["v7.mat"][0], "channel.axes"),
        ("half.h5", save_half, "half of the array 'H' is not written"),
        ("flat.mat", FORMS["flat.mat"][0], "channel.order"),
        ("octave.h5", save_octave_hdf5, "channel.axes"),
        ("two.txt", lambda path: save_octave_text(path, hlog=GAINS[:, 0, :1], qln=GAINS[:, 0, :1]), "'hlog', 'qln'"),
        ("huge.h5", claim_huge, "too small"),
        ("g.npz", lambda path: np.savez(path, GAINS), "numpy.save"),
    ],
)
def test_an_ambiguous_channel_is_refused_with_the_key_that_settles_it(tonewise, name, save, saying):
    save(tonewise.folder / name)
    tonewise.refuses("solve", scenario_for(tonewise, name), saying=[name, saying], preexec_fn=one_gigabyte)


@pytest.mark.parametrize("name", ["v5.mat", "v7.mat", "v73.mat", "plain.h5", "struct.mat", "octave.mat"])
def test_a_truncated_binary_file_is_refused(tonewise, name):
    save, keys = FORMS[name]
    save(tonewise.folder / name)
    whole = (tonewise.folder / name).read_bytes()
    for length in (0, 100, 200, len(whole) // 2, len(whole) - 3):
        tonewise.write(name, whole[:length])
        tonewise.refuses("solve", scenario_for(tonewise, name, keys), saying=[name])


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        (b"0,5000,600\n4000,7000,-1\n", ""),
        (b"0 5000 600\r\n\r\n4000 7000\r\n", ""),
        ("Street 12\nName;End (km);Start (km);Target\nline1;5,0;0;600\n;;;\nline2;7,0;4,0;\n".encode("utf-16"), ""),
        (b"0,5,600\n4,7\n", "units: KM"),
    ],
)
def test_a_line_list_equals_the_same_lines_in_yaml(tonewise, content, keys):
    tonewise.write("lines.net", content)
    listed = tonewise.write("listed.yaml", f"profile: ADSL-down\ncable: AWG24\nlines: {{file: lines.net, {keys}}}\n")
    plain = tonewise.write(
        "plain.yaml", "profile: adsl-down\nlines: [{to_m: 5000, min_rate_mbps: 2.4}, {from_m: 4000, to_m: 7000}]\n"
    )
    assert tonewise.json("solve", listed)["lines"] == tonewise.json("solve", plain)["lines"]


@pytest.mark.parametrize(
    ("content", "saying"),
    [
        ("0,5\n4,7\n", ["lines.units"]),
        ("0;5,000\n400;700\n", ["lines.net:1", "thousands"]),
        ("0,5000\n7000,4000\n", ["lines.net:2", "greater than from_m"]),
        ("name,start,end\na,0,#DIV/0!\nb,0,900\n", ["lines.net:2", "#DIV/0!"]),
        ("#N/A,5000\n0,900\n", ["lines.net:1", "#N/A"]),
        ('name,start,end\n"a\nb",0,900\n', ["lines.net:2", "control characters"]),
        ("a,0,900\nTotal,0,900\n", ["lines.net:2", "total"]),
        ("strat,end\n100,5000\n", ["'strat'", "'start'"]),
    ],
)
def test_a_doubtful_line_list_is_refused(tonewise, content, saying):
    tonewise.write("lines.net", content)
    tonewise.refuses("solve", tonewise.write("s.yaml", "profile: adsl-down\nlines: {file: lines.net}\n"), saying=saying)


def test_columns_of_noise_are_taken_by_name(tonewise):
    scenario = tonewise.write("s.yaml", TWO_LINES + "tones: {ranges: [[40, 41]]}\nnoise_dbm_hz: {file: n.csv}\n")
    tonewise.write("n.csv", "NEAR,tone,far\n-90,40,-130\n-90,41,-130\n")
    inline = settings("noise_dbm_hz=-130", "lines[1].noise_dbm_hz=-90")
    assert tonewise.json("solve", scenario)["lines"] == tonewise.json("solve", scenario, *inline)["lines"]
    tonewise.write("n.csv", "tone,far\n40,-130\n41,-130\n")
    tonewise.refuses("solve", scenario, saying=["n.csv", "'near'"])
