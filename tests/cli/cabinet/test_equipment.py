"""Profiles, standard modems and back-off, against the standards' formulas."""

import json

import numpy as np
import pytest
from conftest import rows_of, settings

SPACING_HZ = 4312.5
US1 = {"from_hz": 3750000, "to_hz": 5200000, "a": 60, "b": 17}
BOTH = """modem: standard
direction: both
profile: vdsl2-8b
objective: most-served
upbo: [{from_hz: 3750000, to_hz: 5200000, a: 50, b: 15}]
tiers: [{group: gold, min_rate_mbps: {down: 30, up: 5}}]
lines: {file: lines.csv}
"""
SHEET = "Name;Tier;Profile;Length (m);Down_Mbps;Up_Mbps\na;gold;;300;;\nb;gold;;600;20;\nc;;ADSL2plus;900;4;30\n"


def static(tonewise, **scenario):
    """Each line's static PSD by tone, with power to spare, and the result."""
    scenario = {"power_dbm": 60, "solver": {"algorithm": "static"}, "lines": [{"to_m": 400}]} | scenario
    result = tonewise.json("solve", tonewise.write("s.yaml", json.dumps(scenario)), "-o", "out")
    psd = {}
    for row in rows_of(tonewise.folder / "out/tones.csv"):
        if float(row["power_w"]) > 0:
            psd.setdefault(row["line"], {})[int(row["tone"])] = float(row["psd_dbm_hz"])
    return list(psd.values()), result


def tones(*bands):
    return [tone for first, last in bands for tone in range(first, last + 1)]


@pytest.mark.parametrize(
    ("keys", "bands"),
    [
        ({"profile": "vdsl2-8b-up"}, [(28, 64), (870, 1205)]),
        ({"profile": "vdsl2-12a-down", "band_plan": 997, "us0": "A"}, [(33, 695), (1183, 1634)]),
        ({"profile": "vdsl2-30a-up"}, [(435, 602), (986, 1391), (2886, 3478)]),
        ({"profile": "vdsl2-35b-down"}, [(65, 869), (1206, 1971), (2783, 8191)]),
        ({"profile": "vdsl2-35b-up", "band_plan": "998e35", "us0": "none"}, [(870, 1205), (1972, 3246)]),
        ({"profile": "gfast-106b"}, [(43, 2047)]),
    ],
)
def test_each_profile_has_its_plans_bands(tonewise, keys, bands):
    assert list(static(tonewise, **keys)[0][0]) == tones(*bands)


def test_lines_of_one_binder_keep_to_their_own_profiles(tonewise):
    lines = [{"to_m": 3000, "profile": "adsl2plus"}, {"from_m": 2500, "to_m": 2900}]
    (adsl, vdsl), result = static(tonewise, profile="vdsl2-17a-down", lines=lines)
    assert list(adsl) == tones((33, 511)) and list(vdsl) == tones((65, 869), (1206, 1971), (2783, 4095))
    assert adsl[511] == pytest.approx(-47.8, abs=0.01) and vdsl[4000] == pytest.approx(-56.5)
    assert "net_rate_mbps" not in result["lines"][0] and tonewise.json("verify", "out")["verified"]


def test_a_standard_modem_sends_under_its_mask_and_has_a_net_rate(tonewise):
    (psd,), result = static(tonewise, modem="standard", profile="adsl-down", lines=[{"to_m": 900, "min_rate_mbps": 2}])
    assert list(psd) == tones((33, 63), (65, 255)) and list(psd.values()) == pytest.approx([-40] * 222)
    (line,) = result["lines"]
    assert line["net_rate_mbps"] == pytest.approx(line["rate_mbps"] * 239 / 255 - 0.032)
    assert line["target_bits_per_symbol"] == np.ceil(2.032e6 * 255 / 239 / 4000)


@pytest.mark.parametrize(("direction", "symbols"), [("down", 35833), ("up", 7833)])
def test_gfast_shares_its_time(tonewise, direction, symbols):
    (psd,), result = static(tonewise, modem="standard", profile="gfast-106a", direction=direction)
    (line,) = result["lines"]
    assert psd[100] == pytest.approx(-65)
    assert line["rate_mbps"] == pytest.approx(line["bits_per_symbol"] * symbols / 1e6, rel=1e-4)
    assert line["net_rate_mbps"] == pytest.approx(line["rate_mbps"] * 239 / 255 - 1)


def test_forced_kl0_and_equalised_fext(tonewise):
    lines = [{"to_m": 400, "kl0_db": 4}, {"to_m": 400, "kl0_db": 1}, {"to_m": 400, "kl0_db": 12}]
    upbo = [US1 | {"reference_length_db": 10}]
    psd, _ = static(tonewise, modem="standard", profile="vdsl2-17a-up", upbo=upbo, lines=lines)
    root = np.sqrt(1000 * SPACING_HZ / 1e6)
    expected = [-60 + (kl0 - 17) * root + max(10 * np.log10(10 / kl0), 0) for kl0 in (4, 1.8, 12)]
    assert [line[1000] for line in psd] == pytest.approx(expected)
    (off,), _ = static(tonewise, modem="standard", profile="vdsl2-17a-up", upbo=[US1 | {"a": 40, "b": 0}], kl0_db=0)
    assert off[870] == pytest.approx(-54.7, abs=0.01)


def test_downstream_back_off_follows_the_exchanges_signal(tonewise):
    lines = [{"to_m": 3000}, {"from_m": 2500, "to_m": 2900}]
    dpbo = {"esel_db": 50, "mus_dbm_hz": -100}
    (exchange, cabinet), _ = static(tonewise, profile="vdsl2-8b-down", dpbo=dpbo, lines=lines)
    assert exchange[100] == pytest.approx(-36.5)
    assert cabinet[100] == pytest.approx(-36.5 - 50 * np.sqrt(100 * SPACING_HZ / 1e6))
    arriving = {t: np.interp(t, [256, 376], [-36.5, -46.5]) - 50 * np.sqrt(t * SPACING_HZ / 1e6) for t in range(376)}
    last = max(tone for tone, level in arriving.items() if level > -100)
    assert cabinet[last] == pytest.approx(-80) and cabinet[last + 1] == pytest.approx(exchange[last + 1])
    assert min(cabinet.values()) >= -91.5 - 1e-9


@pytest.mark.parametrize("key_by", ["name", "pair"])
def test_removing_a_line_leaves_the_others_draws_alone(tonewise, key_by):
    def gains(numbers, **keys):
        lines = [{"name": f"l{n}", "to_m": 1000 + 100 * n} | ({"pair": n + 1} if keys else {}) for n in numbers]
        scenario = {"profile": "adsl-up", "fext_offsets_db": {"seed": 5} | keys, "lines": lines}
        tonewise.run("channel", tonewise.write("s.yaml", json.dumps(scenario)), "--complex", "-o", "g.npy")
        return np.load(tonewise.folder / "g.npy")

    whole = gains(range(4), key_by=key_by)
    assert np.array_equal(gains([3, 0, 2], key_by=key_by), whole[:, [3, 0, 2]][:, :, [3, 0, 2]])
    assert np.array_equal(whole, gains(range(4))) == (key_by == "pair")


def test_both_directions_come_from_one_scenario_and_a_sheet(tonewise):
    tonewise.write("lines.csv", SHEET)
    scenario = tonewise.write("s.yaml", BOTH)
    assert "2 of 3 lines meet their targets in both" in tonewise.run("solve", scenario, "-o", "out").stdout
    result = json.loads((tonewise.folder / "out/result.json").read_text())
    for direction, targets in (("down", [30, 20, 4]), ("up", [5, 5, 30])):
        assert [line["min_rate_mbps"] for line in result[direction]["scenario"]["lines"]] == targets
        assert (
            tonewise.json("solve", scenario, "--set", f"direction={direction}")["lines"] == result[direction]["lines"]
        )
    assert (result["down"]["objective"], result["up"]["objective"]) == (3, 2)
    assert tonewise.json("verify", "out")["up"]["verified"]
    assert tonewise.json("evaluate", scenario, "--psd", "out")["up"]["objective"] == 2
    result["up"]["objective"] = 3
    tonewise.write("out/result.json", json.dumps(result))
    assert "one of them has changed" in tonewise.run("verify", "out", status=2).stderr


@pytest.mark.parametrize("mark", [",", ";", "\t"])
def test_a_sheet_of_mostly_words_loses_no_row(tonewise, mark):
    sheet = "name,tier,vectoring_group,profile,length,weight\na,x,v,adsl,300,\nb,x,v,adsl,400,\n"
    for last, weight in (("", 1), ("2", 2)):
        tonewise.write("lines.csv", f"{sheet}c,x,v,adsl,500,{last}\n".replace(",", mark))
        lines = tonewise.json("check", tonewise.write("s.yaml", "lines: {file: lines.csv}\n"))["scenario"]["lines"]
        assert [(line["to_m"], line["weight"]) for line in lines] == [(300, 1), (400, 1), (500, weight)]


def test_a_vectored_group_may_mix_profiles(tonewise):
    lines = [{"to_m": 200, "group": "v", "profile": profile} for profile in ("vdsl2-8b", "vdsl2-17a")]
    vectoring = [{"group": "v", "precoder": "zero-forcing"}]
    (narrow, wide), _ = static(tonewise, vectoring=vectoring, lines=lines)
    assert max(narrow) == 1971 and wide[4000] == pytest.approx(-56.5)


@pytest.mark.parametrize(
    ("keys", "saying"),
    [
        ({"direction": "both"}, "must say its direction"),
        ({"band_plan": 997}, "does not suit vdsl2-17a"),
        ({"time_split": {"down_symbols": 20}}, "applies only to G.fast"),
        ({"dpbo": {"esel_db": 30}}, "applies only with direction: down"),
        ({"upbo": [US1 | {"a": 30}]}, "upbo[0].a"),
        ({"upbo": [US1 | {"b": 17.005}]}, "multiple of 0.01"),
        ({"lines": [{"to_m": 100, "profile": "gfast-106a"}]}, "a binder has one spacing"),
        ({"lines": [{"to_m": 100, "profile": "adsl-down"}]}, "is for the other direction"),
        ({"lines": [{"to_m": 100, "pair": 2}, {"to_m": 200, "pair": 2}]}, "a second line on pair 2"),
    ],
)
def test_settings_that_make_no_sense_are_refused(tonewise, keys, saying):
    scenario = {"modem": "standard", "profile": "vdsl2-17a-up", "lines": [{"to_m": 400, "min_rate_mbps": 5}]} | keys
    tonewise.refuses("solve", tonewise.write("s.yaml", json.dumps(scenario)), saying=["s.yaml", saying])


def test_a_command_for_one_direction_says_how_to_choose(tonewise):
    tonewise.write("lines.csv", SHEET)
    tonewise.refuses("compare", tonewise.write("s.yaml", BOTH), saying=["--set direction=up"])
    tonewise.run("compare", "s.yaml", "--algorithms", "static", *settings("direction=up"))
