"""Programs written for gurobipy. Each checks its own result with an independent method."""

import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.py"))


def run_program(*arguments):
    command = [sys.executable, "-m", "orbitope", *arguments]
    return subprocess.run(command, capture_output=True, check=False, text=True, timeout=120)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program(program):
    result = run_program(program)
    assert result.returncode == 0, result.stderr


def test_a_program_gets_its_arguments_its_directory_and_its_exit_status(tmp_path):
    directory = tmp_path / "elsewhere"
    directory.mkdir()
    (directory / "helper.py").write_text("from gurobipy import GRB")
    program = directory / "main.py"
    program.write_text(
        "import sys, helper; print(__name__, sys.argv[1:]); sys.exit(helper.GRB.CUTOFF)"
    )
    result = run_program(program, "-h", "x")
    assert (result.returncode, result.stdout) == (6, "__main__ ['-h', 'x']\n")
    assert run_program("missing.py").returncode == 2


def test_the_command_is_part_of_the_package():
    model = Path(__file__).parents[2] / "examples/love_hearts.mod"
    launcher = "import sys; from orbitope._command import main; sys.exit(main())"
    command = [sys.executable, "-c", launcher, "solve"]
    process = subprocess.run(
        [*command, model, "-D", "n=6"], capture_output=True, check=False, text=True
    )
    assert (process.returncode, process.stdout.splitlines()[-1]) == (0, "Objective: 10")
    assert (
        subprocess.run([*command, "missing.lp"], capture_output=True, check=False).returncode == 1
    )
