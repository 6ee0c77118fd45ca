import io

import numpy as np
import pytest
from conftest import TWO_LINES, one_gigabyte, settings

GAINS = np.tile([[1e-6, 1e-10], [2e-10, 1e-7]], (5, 1, 1))


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def with_value(value):
    gains = GAINS.copy()
    gains[3, 0, 1] = value
    return npy(gains)


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        (TWO_LINES + "noise_dbm_hx: -130\n", ["s.yaml:5", "noise_dbm_hx", "did you mean 'noise_dbm_hz'"]),
        (TWO_LINES + "  - {to_m: 10, wieght: 2}\n", ["s.yaml:5", "lines[2].wieght", "'weight'"]),
        (TWO_LINES + "cable: awg25\n", ["s.yaml:5", "cable", "awg24"]),
        (TWO_LINES + "gap_db: .nan\n", ["s.yaml:5", "gap_db", "finite"]),
        (TWO_LINES + "gap_db: 12,95\n", ["s.yaml:5", "gap_db", "decimal point"]),
        (TWO_LINES + "gap_db:\n", ["s.yaml:5", "gap_db", "number"]),
        (TWO_LINES + "max_bits: 7.5\n", ["s.yaml:5", "max_bits", "whole"]),
        (TWO_LINES + "profile: adsl-down\n", ["s.yaml:5", "repeated from line 1"]),
        (
            TWO_LINES + "  - {from_m: 4000, to_m: 3000}\n",
            ["s.yaml:5: lines[2].to_m (3000) must be greater than from_m (4000)"],
        ),
        (TWO_LINES + "  - {name: far, to_m: 30}\n", ["s.yaml:5", "second line", "'far'"]),
        (TWO_LINES + "  - {to_m: 300, weight: -1}\n", ["s.yaml:5", "lines[2].weight"]),
        (TWO_LINES + "  - {to_m: 300\n", ["s.yaml:5", "not valid YAML"]),
        (TWO_LINES + "\t- {to_m: 300}\n", ["s.yaml:5", "tab"]),
        (TWO_LINES + "  - {to_m: 300}\n" * 255, ["s.yaml:2", "lines", "257", "256"]),
        (TWO_LINES + "  - {to_m: 300, count: 1000000000}\n", ["s.yaml:2", "256"]),
        (TWO_LINES + "tones: {ranges: [[1, 20000]]}\n", ["s.yaml:5", "tones.ranges", "16384"]),
        (TWO_LINES + "tones: {ranges: [[9, 20], [20, 30]]}\n", ["s.yaml:5", "tones.ranges[1][0]"]),
        (TWO_LINES + "  - {to_m: 300, count: 200}\ntones: {ranges: [[1, 16000]]}\n", ["s.yaml:2", "2^28"]),
        (TWO_LINES + "---\ngap_db: 3\n", ["s.yaml:6", "second YAML document"]),
        (TWO_LINES + "cable: " + "[" * 100 + "]" * 100, ["s.yaml:5", "64"]),
        (TWO_LINES + "cable: &a [*a]\n", ["s.yaml:5", "alias"]),
        ("tones: {ranges: [[33, 40]]}\nlines: [{to_m: 300}]\n", ["power_dbm is missing"]),
        ("profile: adsl-down\nlines: []\n", ["s.yaml:2", "at least one line"]),
        ("channel: {file: absent.npy}\n", ["s.yaml:1", "channel.file", "absent.npy", "No such file"]),
        ("# nothing\n", ["s.yaml", "empty"]),
        ("just words\n", ["s.yaml:1", "keys and values"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_bad_scenario_is_refused_with_its_place_and_cause(tonewise, text, saying):
    tonewise.refuses("solve", tonewise.write("s.yaml", text), saying=saying)


@pytest.mark.parametrize(
    ("name", "content", "saying"),
    [
        ("g.npy", with_value(np.inf), ["tone 3, receiver 0, transmitter 1", "finite"]),
        ("g.npy", with_value(-1e-9), ["tone 3", "negative", "channel.units"]),
        ("g.npy", npy(GAINS[:, :, :1]), ["(5, 2, 1)", "channel.axes"]),
        ("g.npy", npy(GAINS.T), ["(2, 2, 5)", "[receiver, transmitter, tone]"]),
        ("g.npy", npy(GAINS)[:-9], ["truncated"]),
        ("g.npy", npy(GAINS)[:30], ["truncated"]),
        ("g.npy", npy(np.array(["a"])), ["type"]),
        ("g.npy", npy(np.zeros((1, 257, 257))), ["256"]),
        ("g.npy", npy(GAINS).replace(b"(5, 2, 2), }" + b" " * 9, b"(99999999, 99, 99), }"), ["2^28"]),
        ("g.npy", npy(GAINS).replace(b"(5, 2, 2), }" + b" " * 6, b"(4096, 256, 256),}"), ["truncated"]),
        ("g.npy", b"1 2 3 4", ["not a NumPy"]),
        ("g.csv", "1e-6,0,0,1e-6\n1e-6,#DIV/0!,0,1e-6\n", ["g.csv:2", "column 2"]),
        ("g.csv", "1e-6,O,0,1e-6\n1e-6,0,0,1e-6\n", ["g.csv:1", "column 2"]),
        ("g.csv", "1e-6,0,0,1e-6\n1e-6,-1e-9,0,1e-6\n", ["g.csv:2", "negative"]),
        ("g.csv", "1e-6,0,0,1e-6\n1e-6,0\n", ["g.csv:2", "2 values"]),
        ("g.csv", "1e-6,0,0\n", ["g.csv:1", "N x N"]),
        ("g.csv", "", ["no gains"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_bad_channel_is_refused_with_its_place_and_cause(tonewise, name, content, saying):
    tonewise.write(name, content)
    scenario = tonewise.write("s.yaml", f"channel: {{file: {name}}}\npower_dbm: 20\n")
    tonewise.refuses("solve", scenario, saying=[name, *saying], preexec_fn=one_gigabyte)


def test_an_alias_bomb_is_refused_in_little_memory(tonewise):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    tonewise.refuses(
        "solve", tonewise.write("s.yaml", "a0: &a0 x\n" + levels), saying=["16 MiB"], preexec_fn=one_gigabyte
    )


@pytest.mark.parametrize(
    ("arguments", "saying"),
    [
        (settings("solver.serch=bounded"), ["--set", "solver.serch", "'search'"]),
        (settings("lines[2].weight=1"), ["--set", "2 entries"]),
        (settings("gap_db"), ["key=value"]),
        (["--frobnicate"], ["--frobnicate"]),
    ],
)
def test_bad_options_are_refused(tonewise, arguments, saying):
    tonewise.refuses("solve", tonewise.write("s.yaml", TWO_LINES), *arguments, saying=saying)


def test_missing_files_and_commands_are_refused(tonewise):
    tonewise.refuses("solve", "absent.yaml", saying=["absent.yaml", "No such file"])
    tonewise.refuses("sovle", "s.yaml", saying=["did you mean 'solve'"])
    scenario = tonewise.write("s.yaml", TWO_LINES)
    assert "not a folder" in tonewise.run("solve", scenario, "-o", "s.yaml/out", status=2).stderr
    assert "Kokkos" in tonewise.run("--version").stdout
