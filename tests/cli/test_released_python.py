"""A Python program that was written for an earlier release still passes."""

from conftest import RELEASED, ROOT, run_python, sha256

PROGRAM = RELEASED / "api-0.1" / "user_program.py"


def test_the_program_is_as_it_was_released():
    assert sha256(PROGRAM) == "03c984b52aa892903990f2780e5456d00915f6ee6afe908f1ac1b20b79953697"


def test_the_program_passes(tonewise):
    tonewise.run("check", ROOT / "inputs/adsl-near-far.yaml")
    assert run_python(PROGRAM) == "Every check holds.\n"
