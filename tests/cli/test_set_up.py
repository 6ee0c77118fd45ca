import os
import shutil
import subprocess

from conftest import ROOT


def test_where_it_installs_nothing_the_set_up_lists_all_that_is_missing(tmp_path):
    """The machine has a shell's own tools, and an environment with only yaml-cpp."""
    (tmp_path / "include/yaml-cpp").mkdir(parents=True)
    (tmp_path / "include/yaml-cpp/yaml.h").touch()
    for tool in ("bash", "dirname", "grep", "sed", "sort"):
        os.symlink(shutil.which(tool), tmp_path / tool)
    environment = {"PATH": str(tmp_path), "HOME": str(tmp_path), "CONDA_PREFIX": str(tmp_path)}
    for script, for_tests in [("run", False), ("test", True)]:
        done = subprocess.run([ROOT / "scripts" / script], env=environment, capture_output=True, text=True)
        listed = [line.strip() for line in done.stderr.splitlines()]
        assert done.returncode == 1 and not done.stdout
        assert {"a C++17 compiler", "Ninja", "HDF5", "Kokkos and Kokkos Kernels"} <= set(listed)
        assert "yaml-cpp" not in done.stderr and ("pytest" in listed) == for_tests
        assert all(
            way in done.stderr for way in ("micromamba install", "libhdf5-dev", "Kokkos_ROOT", "TONEWISE_TRILINOS")
        )
