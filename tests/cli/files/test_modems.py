"""One made-up VDSL2 line in each modem's layout, and binders that are built from such lines."""

import base64
import json

import numpy as np
import pytest
from conftest import rows_of
from file_checks import LIMITS, lone_bits, read_gains, refused, solved, table

GROUP = 8
GROUPS = np.arange(512)
BANDS = {"down": [(64, 863), (1216, 1959), (2792, 3959)], "up": [(32, 55), (880, 1199), (1976, 2767)]}
ALL_TONES = "tones: {ranges: [[1, 4095]]}\n"


def in_bands(*directions):
    return np.any(
        [(first <= GROUPS * GROUP) & (last >= GROUPS * GROUP) for d in directions for first, last in BANDS[d]], axis=0
    )


def hlog_db(*directions):
    return np.where(in_bands(*directions) & (GROUPS != 20), -(310 + GROUPS) / 10, np.nan)


def qln_dbm_hz(*directions):
    return np.where(in_bands(*directions) & (GROUPS != 30), -118 - GROUPS % 7 / 2, np.nan)


def predicted(*directions):
    return np.repeat(lone_bits(hlog_db(*directions), qln_dbm_hz(*directions)), GROUP)


def modem_bits(*directions):
    return np.maximum(predicted(*directions) - 2, 0)


def codes(*directions):
    return (
        np.nan_to_num(60 - 10 * hlog_db(*directions), nan=1023).round().astype(int),
        np.nan_to_num(-46 - 2 * qln_dbm_hz(*directions), nan=255).astype(int),
    )


def broadcom(with_bands=True):
    text = "# xdslctl info\nStatus: Showtime\nMax:\tUpstream rate = 9 Kbps\n\n"
    for name, values, absent in [("Hlog", hlog_db(*BANDS), -96), ("QLN", qln_dbm_hz(*BANDS), -160), ("SNR", GROUPS, 0)]:
        cells = (f"{value:.4f}" for value in np.repeat(np.nan_to_num(values, nan=absent), GROUP))
        text += table(f"Tone number      {name}", range(4096), cells, between="\t\t")
    text += table("Tone number      Bit Allocation", range(4096), modem_bits(*BANDS), between="\t\t")
    plan = {side: " ".join(f"({first},{last})" for first, last in bands) for side, bands in BANDS.items()}
    final = f"Medley Phase (Final) Band Plan\nUS: {plan['up']}\nDS: {plan['down']}\n"
    return text + ("Discovery Phase (Initial) Band Plan\nUS: (6,4000)\nDS: (33,99)\n" + final if with_bands else "")


def openwrt():
    def both(values, size):
        return {
            f"{side}stream": {
                "groupsize": size,
                "groups": 4096 // size,
                "data": [None if np.isnan(value) else value for value in values(side).tolist()],
            }
            for side in BANDS
        }

    tables = {"bits": both(modem_bits, 1), "qln": both(qln_dbm_hz, GROUP), "hlog": both(hlog_db, GROUP)}
    return f"root@OpenWrt:~# ubus call dsl statistics\n{json.dumps(tables, indent=chr(9))}\nroot@OpenWrt:~# "


def lantiq(group_size=GROUP):
    text = ""
    for direction, side in enumerate(["up", "down"]):
        start = f"nReturn=0 nDirection={direction}"
        for name, values in zip(("nHlog", "nQln"), codes(side), strict=True):
            pairs = "".join(f"({i:04},{code:04}) " + "\n" * (i % 10 == 9) for i, code in enumerate(values))
            text += f"{start} nGroupSize={group_size} nNumData=512\n"
            text += f'nFormat=(nToneIndex(dec),{name}(dec)) nData="\n{pairs}"\n'
        text += (
            f'{start} nNumData=4096 nFormat=(nBit(hex)) nData="\n{" ".join(f"{b:02x}" for b in modem_bits(side))} "\n'
        )
        bands = " ".join(f"({i:02},({first},{last}),({first},{last}))" for i, (first, last) in enumerate(BANDS[side]))
        text += f"{start} nNumData=3\n"
        text += f'nFormat=(nBandIndex, (nLimit_first, nLimit_last), (nBorder_first, nBorder_last)) nData="\n{bands} "\n'
    return text


def fritzbox():
    text = "##### BEGIN SECTION DSL\nVDSL2 Profile: 17a\nBAT Bins per Group: 8\n"
    for key, side in [("DS", "down"), ("US", "up")]:
        text += f"{key} Bands: {','.join(str(tone // 8) for band in BANDS[side] for tone in band)}\n"
        for name, values, absent in [("HLOG", hlog_db(side), -96.3), ("QLN", qln_dbm_hz(side), -150.5)]:
            text += (
                f"{name} {key} Array: {','.join(f'{10 * value:.0f}' for value in np.nan_to_num(values, nan=absent))}\n"
            )
    return text


def trendchip():
    stamps = ["<4>[ 51.20]"] * 512
    text = "".join(
        table(name, stamps, values, between=" ") for name, values in zip(("Hlog:", "Qln:"), codes(*BANDS), strict=True)
    )
    for end, side in [("tx", "up"), ("rx", "down")]:
        text += "".join(f"{i}th {end} band: {a} {b} {b - a + 1}\n" for i, (a, b) in enumerate(BANDS[side]))
    return text


DUMPS = {
    "Broadcom": broadcom,
    "OpenWrt": openwrt,
    "Lantiq": lantiq,
    "Lantiq, miscounting": lambda: lantiq(1),
    "FRITZ!Box": fritzbox,
    "TrendChip": trendchip,
}
FROM_DUMP = "channel: {file: dump.txt}\nnoise_dbm_hz: {file: dump.txt}\n"


@pytest.mark.parametrize("direction", BANDS)
@pytest.mark.parametrize("modem", DUMPS)
def test_every_modems_dump_gives_the_lines_bits(tonewise, modem, direction):
    tonewise.write("dump.txt", DUMPS[modem]().replace("\n", "\r\n"))
    _, bits, warnings = solved(tonewise, FROM_DUMP + ALL_TONES + f"direction: {direction}")
    assert bits["line1"] == predicted(direction)[1:].tolist() and "switched off" in warnings


@pytest.mark.parametrize("modem", ["Broadcom", "OpenWrt", "Lantiq"])
def test_evaluate_sets_the_modems_bits_beside_the_prediction(tonewise, modem):
    tonewise.write("dump.txt", DUMPS[modem]())
    scenario = tonewise.write("s.yaml", LIMITS + FROM_DUMP + "tones: {ranges: [[100, 299]]}")
    (line,) = tonewise.json("evaluate", scenario, "--bits", "dump.txt", "-o", "out")["lines"]
    assert line["bits_per_symbol"] == line["modem_bits_per_symbol"] == modem_bits("down")[100:300].sum()
    assert line["predicted_bits_per_symbol"] == predicted("down")[100:300].sum()
    assert line["bits_in_dump"] == modem_bits("down").sum()
    rows = rows_of(tonewise.folder / "out/modem_bits.csv")
    assert [int(row["predicted_bits"]) for row in rows] == predicted("down")[100:300].tolist()
    assert "beside the prediction" in (tonewise.folder / "out/report.html").read_text()


def test_trendchips_two_bit_tables_start_at_different_tones(tonewise):
    bits = modem_bits("down")[:512]
    digits = "".join(f"{b:x}" for b in bits)
    rows = (
        f"tone {k:3}-{k + 31:3}: {' '.join(digits[i : i + 2] for i in range(k, k + 32, 2))}\n"
        for k in range(0, 512, 32)
    )
    tonewise.write("near.txt", "noise margin downstream: 6 db\noutput power upstream: 10 db\n" + "".join(rows))
    rows = (f"{' '.join(map(str, bits[k : k + 16]))} % {k}~{k + 15:3}\n\n" for k in range(1, 497, 16))
    tonewise.write(
        "rparams.txt",
        f"DS Bit Assign\n\n-----\n{''.join(rows)}{' '.join(map(str, bits[497:]))}\nDS Gain Assign\n526 558\n",
    )
    scenario = tonewise.write("s.yaml", "profile: adsl2plus-down\nlines: [{to_m: 300}]")
    for name in ("near.txt", "rparams.txt"):
        tonewise.run("evaluate", scenario, "--bits", name, "-o", "out")
        assert [int(row["modem_bits"]) for row in rows_of(tonewise.folder / "out/modem_bits.csv")] == bits[33:].tolist()
        tonewise.refuses(
            "evaluate", scenario, "--bits", name, "--set", "profile=adsl-up", saying=[name, "direction: up"]
        )


def test_two_directions_in_one_table_need_their_bands(tonewise):
    tonewise.write("dump.txt", broadcom(with_bands=False))
    refused(tonewise, FROM_DUMP + ALL_TONES, "dump.txt", "both directions", "bands")
    tonewise.write("plan.txt", broadcom()[len(broadcom(with_bands=False)) :])
    for bands in ("plan.txt", json.dumps(BANDS["down"])):
        scenario = FROM_DUMP.replace("}", f", bands: {bands}}}", 1) + ALL_TONES
        assert solved(tonewise, scenario)[1]["line1"] == predicted("down")[1:].tolist()


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        (lambda: broadcom().replace("\n77\t\t", "\n78\t\t", 1), ["dump.txt:83", "tone 78"]),
        (lambda: broadcom() * 2, ["second table of Hlog"]),
        (lambda: openwrt()[:-400], ["cut off"]),
        (lambda: lantiq()[:900], ["dump.txt"]),
        (lambda: "nReturn=-21\n", ["nReturn='-21'"]),
        (lambda: fritzbox().replace("DS Bands", "Bands"), ["DS Bands"]),
        (lambda: trendchip().replace("<4>[ 51.20] 1023\n", "", 1), ["511 codes"]),
        (lambda: "Hlog:\n" + "\n" * (64 << 20), ["64 MiB"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_damaged_dump_is_refused(tonewise, text, saying):
    tonewise.write("dump.txt", text())
    refused(tonewise, FROM_DUMP + ALL_TONES, *saying)


MODELLED = "tones: {ranges: [[152, 175]]}\nlines:\n  - {name: a, to_m: 900}\n  - {name: b, to_m: 700}\n"


def test_a_lines_own_dump_replaces_its_direct_gain_and_its_noise(tonewise):
    tonewise.write("dump.txt", openwrt())
    expected, _ = read_gains(tonewise, MODELLED)
    expected[:, 0, 0] = np.nan_to_num(10 ** (np.repeat(hlog_db("down"), GROUP)[152:176] / 10))
    tonewise.write("lines.csv", "name,length,dump\na,900,dump.txt\nb,700,\n")
    for scenario in (
        MODELLED.replace("900", "900, channel: {file: dump.txt}"),
        MODELLED.split("lines")[0] + "lines: {file: lines.csv}\n",
    ):
        gains, warnings = read_gains(tonewise, scenario)
        np.testing.assert_allclose(gains, expected, rtol=1e-12)
        assert "no data on tones 160 to 167" in warnings
    assert solved(tonewise, scenario + "fext_db: -300")[1]["a"] == predicted("down")[152:176].tolist()
    tonewise.run("verify", "out")
    a, b = tonewise.json("evaluate", "s.yaml")["lines"]
    assert a["modem_bits_per_symbol"] == modem_bits("down")[152:176].sum() and "modem_bits_per_symbol" not in b
    assert a["predicted_bits_per_symbol"] == a["bits_per_symbol"] == predicted("down")[152:176].sum()


def with_report(tonewise, report):
    tonewise.write("x.json", json.dumps(report))
    return MODELLED.replace("900", "900, crosstalk: [{from: b, file: x.json}]")


def test_xlog_is_crosstalk_relative_to_the_victims_own_gain(tonewise):
    expected, _ = read_gains(tonewise, MODELLED)
    bands = [
        {"start-index": 168, "stop-index": 179, "group-size": 4},
        {"start-index": 150, "stop-index": 165, "group-size": 8},
    ]
    report = {"xlogbands": {"xlog": bands}, "xlogps": base64.b64encode(bytes([160, 141, 251, 254, 100])).decode()}
    gains, warnings = read_gains(tonewise, with_report(tonewise, {"bbf-fast:line": {"xlog": report}}))
    for rows, db in [(slice(0, 6), -40), (slice(6, 14), -30.5), (slice(16, 20), -85.5)]:
        expected[rows, 0, 1] = expected[rows, 0, 0] * 10 ** (db / 10)
    np.testing.assert_allclose(gains, expected, rtol=1e-12)
    assert "tones 166, 167 and 172 to 175" in warnings
    refused(tonewise, with_report(tonewise, {**report, "xlogps": [1, 2]}), "x.json", "2 values", "need 5")


def test_xlin_keeps_its_phases_for_the_precoder(tonewise):
    expected, _ = read_gains(tonewise, MODELLED, "--complex")
    pairs = base64.b64encode(np.array([300, -400, -32768, -32768, -20, 7], ">i2").tobytes()).decode()
    xlin = {
        "xlin-scale": 5000,
        "xlin-sub-carrier-group-size": 8,
        "xlinbands": [{"start-index": 152, "stop-index": 175}],
        "xlinps": pairs,
    }
    scenario = with_report(tonewise, {"downstream": {"xlin": xlin}, "upstream": {"xlin": {**xlin, "xlin-scale": 1}}})
    for rows, value in [(slice(0, 8), 300 - 400j), (slice(16, 24), -20 + 7j)]:
        expected[rows, 0, 1] = expected[rows, 0, 0] * value * 5000 / 2**30
    np.testing.assert_allclose(read_gains(tonewise, scenario, "--complex")[0], expected, rtol=1e-12)
    np.testing.assert_allclose(read_gains(tonewise, scenario)[0], abs(expected) ** 2, rtol=1e-12)
