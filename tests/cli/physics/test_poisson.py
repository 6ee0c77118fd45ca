import json

import h5py
import numpy as np
import pytest
import scipy.io
from conftest import ROOT, mpirun, one_gigabyte, settings

BOX = ROOT / "inputs/fields/gaussian-box.yaml"
BALL = ROOT / "inputs/fields/ball-over-slab.yaml"


def fields(folder):
    with h5py.File(folder / "fields.h5") as file:
        return {name: file[name][...] for name in file}


def test_the_gaussian_box_is_right_on_one_two_and_four_ranks(tonewise):
    answers = []
    for ranks in (1, 2, 4):
        result = tonewise.json("poisson", BOX, "-o", ranks, prefix=mpirun(ranks) if ranks > 1 else ())
        saved = fields(tonewise.folder / str(ranks))
        x, y, _ = np.meshgrid(saved["x"] - 1, saved["y"] - 1, saved["z"], indexing="ij")
        exact = np.exp(-(x**2 + y**2) / 0.08)
        assert np.allclose(saved["rho"], exact * ((x**2 + y**2) / 0.2**4 - 2 / 0.2**2))
        assert (
            result["largest_error"] == pytest.approx(np.ptp(saved["phi"] - exact) / 2)
            and result["largest_error"] < 1e-3
        )
        timing = result["timing"]
        assert result["build"]["ranks"] == ranks and timing["transfer_s"] > 0 and timing["compute_s"] > 0
        assert timing["transfer_s"] + timing["compute_s"] == pytest.approx(timing["solve_s"])
        answers.append(saved["phi"])
    assert np.abs(np.diff(answers, axis=0)).max() < 1e-10


@pytest.mark.parametrize(
    ("changes", "tolerance"),
    [
        (["nodes=[38, 25, 30]"], 1e-9),
        (["nodes=[23, 20, 20]", "solver.method=sor"], 1e-9),
        (["nodes=[33, 20, 20]", "solver.precision=single", "walls={y: [0, mirror]}"], 1e-4),
        (["nodes=[9, 60, 12]", "source=3"], 1e-9),
        (["nodes=[5, 16, 16]"], 1e-9),
    ],
)
def test_ranks_agree_with_bodies_and_on_awkward_grids(tonewise, changes, tolerance):
    alone = tonewise.json("poisson", BALL, *settings(*changes), "-o", 1)
    for ranks in (2, 3, 4):
        result = tonewise.json("poisson", BALL, *settings(*changes), "-o", ranks, prefix=mpirun(ranks))
        assert abs(result["iterations"] - alone["iterations"]) <= 1
        assert result["conductor_fluxes"] == pytest.approx(alone["conductor_fluxes"], rel=100 * tolerance)
        assert (
            np.abs(fields(tonewise.folder / str(ranks))["phi"] - fields(tonewise.folder / "1")["phi"]).max() < tolerance
        )


@pytest.mark.parametrize("shape", [(12, 17), (9, 14, 11)])
def test_a_source_from_a_file_is_the_laplacian_of_the_answer(tonewise, shape):
    rho = np.random.default_rng(1).normal(size=shape)
    np.save(tonewise.folder / "c.npy", rho)
    np.save(tonewise.folder / "f.npy", np.asfortranarray(rho))
    scipy.io.savemat(tonewise.folder / "m.mat", {"rho": rho})
    size = [2, 1, 3][: len(shape)]
    tonewise.write("box.yaml", json.dumps({"size": size, "nodes": shape, "walls": {"x": [1, -2]}, "permittivity": 3}))
    for number, source in enumerate(["c.npy", "f.npy", "m.mat", "0/fields.h5, variable: rho"]):
        tonewise.run("poisson", "box.yaml", "--set", f"source={{file: {source}}}", "-o", number)
        saved = fields(tonewise.folder / str(number))
        phi = saved["phi"]
        assert (saved["rho"] == rho).all() and (phi[0] == 1).all() and (phi[-1] == -2).all()
        laplacian = 0
        for axis, length in enumerate(size):
            mirrored = np.pad(phi, [(int(a == axis),) * 2 for a in range(len(shape))], mode="reflect")
            laplacian += np.diff(mirrored, 2, axis) * ((shape[axis] - 1) / length) ** 2
        assert np.abs(3 * laplacian - rho)[1:-1].max() < 1e-6


def test_single_precision_says_where_rounding_stops_it(tonewise):
    done = tonewise.run("poisson", BOX, *settings("nodes=64", "solver.precision=single"), "-o", "out")
    assert "as low as rounding allows" in done.stdout and "warning" not in done.stderr
    assert fields(tonewise.folder / "out")["phi"].dtype == np.float32


@pytest.mark.parametrize(
    ("changes", "saying"),
    [
        (["solver.max_iterations=2"], "after 2 iterations"),
        (["solver.method=sor", "solver.max_iterations=15"], "use solver.method: multigrid"),
        (["solver.precision=single", "solver.tolerance=1e-10"], "use solver.precision: double"),
    ],
)
def test_failure_to_converge_is_an_error_and_writes_nothing(tonewise, changes, saying):
    done = tonewise.run("poisson", BOX, *settings("nodes=32", *changes), "-o", "out", status=1)
    assert "did not converge" in done.stderr and saying in done.stderr
    assert not done.stdout and not list(tonewise.folder.glob("out/*"))


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        ("nodes=1000000", ["nodes", "GB of"]),
        ("nodes=2", ["nodes", "from 3"]),
        ("nodes=[9, 9]", ["nodes", "[x, y, z]"]),
        ("size=[1, 0, 1]", ["size[1]", "greater than 0"]),
        ("walls=dirichlet", ["walls", "potential as a number"]),
        ("walls={w: 0}", ["unknown key"]),
        ("source=gausian", ["did you mean 'gaussian'"]),
        ("source=.nan", ["source", "finite"]),
        ("source={file: nan.npy}", ["nan.npy", "holds nan at (1, 2, 3)"]),
        ("source={file: small.npy}", ["(5, 5, 5)", "(65, 65, 65)"]),
        ("conductors[0].centre=[3, 3, 3]", ["conductors[0]", "outside the box"]),
        ("conductors[0].radius=0.001", ["conductors[0]", "too coarse"]),
        ("dielectrics[0].permittivity=-1", ["dielectrics[0].permittivity"]),
        ("solver={method: sor, omega: 2}", ["omega", "less than 2"]),
    ],
)
def test_bad_boxes_are_refused(tonewise, change, saying):
    values = np.zeros((65, 65, 65))
    values[1, 2, 3] = np.nan
    np.save(tonewise.folder / "nan.npy", values)
    np.save(tonewise.folder / "small.npy", values[:5, :5, :5])
    tonewise.write("box.yaml", BALL.read_text().replace("0.5, 0.5, 0.55", "0.505, 0.505, 0.55"))
    tonewise.refuses("poisson", "box.yaml", "--set", change, saying=saying)


def test_a_tiny_body_and_a_short_circuit_are_pointed_out(tonewise):
    tiny = settings("nodes=21", "conductors[0].radius=0.001")
    assert "conductors[0] is under two cells" in tonewise.run("poisson", BALL, *tiny).stderr
    assert tonewise.json("poisson", BALL, *settings("nodes=21", "conductors[0].radius=0.47"))["conductor_fluxes"] == [
        None
    ]


def test_a_memory_cap_is_seen_before_it_is_hit(tonewise):
    tonewise.refuses("poisson", BOX, "--set", "nodes=600", saying=["nodes", "GB are free"], preexec_fn=one_gigabyte)
