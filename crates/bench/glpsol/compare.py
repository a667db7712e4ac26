"""Compares `orbitope glpsol` with glpsol on the examples of Debian's glpk-utils.

`answers` fails on any difference in the model, the optimum, the report or the printed output.
`times` prints both programs' times from start to exit, and `generation` those of `--check`.
"""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
# In seconds. glpsol needs several to presolve huge.mod, and Orbitope's limit includes the
# generation of tiling.mod, which takes about one.
MIN_TIME_LIMITS = {"huge.mod": 60, "tiling.mod": 5}
RANDOM = re.compile(r"\b(Uniform|Normal|Irand224)(01)?\s*\(")
# The relative and absolute tolerance for numbers that a model prints.
PRINTED_TOLERANCE = 1e-7
FORMATS = {".mod": "-m", ".mps": "--mps", ".lp": "--lp"}


class DifferenceError(Exception):
    """The two programs disagree."""


@dataclass(frozen=True)
class Example:
    """A model, with the data file that it is run on."""

    model: Path
    data: Path | None = None

    @property
    def name(self) -> str:
        return (self.data or self.model).name

    @property
    def arguments(self) -> list[str]:
        data = ["-d", str(self.data)] if self.data else []
        # MPS cannot say that this one is a maximisation; its comments do.
        sense = ["--max"] if self.model.name == "murtagh.mps" else []
        return [FORMATS.get(self.model.suffix, "--glp"), str(self.model), *data, *sense]

    def run(self, program: list[str], directory: Path, *options: str) -> tuple[float, float]:
        """Runs in `folder`, and returns the seconds and the peak megabytes."""
        directory.mkdir(exist_ok=True)
        for table in self.model.parent.glob("*.csv"):
            shutil.copy(table, directory)
        with tempfile.TemporaryFile("w+") as log:
            started = time.perf_counter()
            command = [*program, *self.arguments, *options]
            child = subprocess.Popen(command, cwd=directory, stdout=log, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode:
                log.seek(0)
                raise DifferenceError(f"{program[0]} failed: {log.read()[-500:]}")
        return seconds, usage.ru_maxrss / 1024


def find_examples(directory: Path) -> Iterator[Example]:
    """Every example that needs neither a database nor dBase files."""
    for model in sorted(directory.rglob("*")):
        if model.suffix in FORMATS and model.parent.name not in ("sql", "dbf"):
            has_own_directory = model.parent != directory
            data = model.parent.glob("*.dat" if has_own_directory else f"{model.stem}*.dat")
            files = sorted(data) if model.suffix == ".mod" else []
            if not (has_own_directory and files):
                yield Example(model)
            yield from (Example(model, file) for file in files)


def are_adjacent_roundings(a: str, b: str) -> bool:
    """Whether two numbers of four or more decimals could be one number, rounded at a tie."""
    decimals = len(a.partition(".")[2])
    return decimals >= 4 and "e" not in a and abs(float(a) - float(b)) < 1.5 * 0.1**decimals


def are_lines_close(ours: str, theirs: str, tolerance: float) -> bool:
    """Whether two lines differ only in the rounding of numbers, and in the padding that follows."""
    if ours == theirs:
        return True
    is_printed = tolerance == PRINTED_TOLERANCE
    first, second = NUMBER.split(ours), NUMBER.split(theirs)
    return len(first) == len(second) and all(
        math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=tolerance)
        or (is_printed and are_adjacent_roundings(a, b))
        if position % 2
        else a.strip(" ") == b.strip(" ")
        for position, (a, b) in enumerate(zip(first, second, strict=True))
    )


def find_first_difference(ours: list[str], theirs: list[str], tolerance: float) -> str | None:
    pairs = zip_longest(ours, theirs, fillvalue="(the end)")
    return next(
        (f"{a!r} against {b!r}" for a, b in pairs if not are_lines_close(a, b, tolerance)), None
    )


def require_close(label: str, ours: list[str], theirs: list[str], tolerance: float) -> None:
    if difference := find_first_difference(ours, theirs, tolerance):
        raise DifferenceError(f"{label}: {difference}")


def read_lines(path: Path) -> list[str]:
    return path.read_text(errors="replace").splitlines()


def read_report_tables(directory: Path) -> list[str]:
    """A report without its measures of rounding error."""
    return (directory / "run.txt").read_text().split("\nKKT.")[0].splitlines()


def compare_models(ours: Path, theirs: Path) -> None:
    """Compares names, bounds and coefficients. The order of a row's terms does not count."""
    with ours.open() as first, theirs.open() as second:
        unequal = [(a, b) for a, b in zip_longest(first, second, fillvalue="") if a != b]
    left, right = (sorted((pair[side] for pair in unequal), key=str.split) for side in (0, 1))
    require_close("model", left, right, tolerance=1e-14)


@dataclass
class Outcome:
    """The solution line of a `-w` file."""

    is_proven: bool
    objective: float | None

    @staticmethod
    def read(path: Path) -> "Outcome":
        with path.open() as file:
            *status, objective = next(line for line in file if line[0] == "s").split()[4:]
        is_proven = status in (["o"], ["n"], ["f", "f"])
        return Outcome(is_proven, float(objective) if status[0] in "of" else None)


def compare_optima(ours: Outcome, theirs: Outcome, sign: int) -> None:
    """Raises an error if one program has a better solution than the other's proven optimum."""
    for proof, other in ((ours, theirs), (theirs, ours)):
        if proof.is_proven and other.objective is not None:
            best = math.inf if proof.objective is None else sign * proof.objective
            if sign * other.objective < best - 1e-7 * max(1, abs(other.objective)):
                raise DifferenceError(f"optimum: {ours} against {theirs}")


def compare_output(ours: Path, theirs: Path) -> None:
    """Compares the display output and every file that the model wrote."""
    for name in {file.name for directory in (ours, theirs) for file in directory.iterdir()}:
        if not name.startswith("run."):
            if not ((ours / name).exists() and (theirs / name).exists()):
                raise DifferenceError(f"only one program wrote {name}")
            require_close(
                name,
                read_lines(ours / name),
                read_lines(theirs / name),
                tolerance=PRINTED_TOLERANCE,
            )


def compare_example(example: Example, orbitope: list[str], time_limit: int) -> str:
    """Returns a description of what was compared, or raises a DifferenceError."""
    with tempfile.TemporaryDirectory() as temp_directory:
        ours, theirs, replay = (Path(temp_directory, name) for name in ("ours", "theirs", "replay"))
        is_huge = example.name == "huge.mod"
        time_limit = max(time_limit, MIN_TIME_LIMITS.get(example.name, 0))
        options = ["-y", "printed", "-w", "run.sol", "--tmlim", str(time_limit)]
        report = [] if is_huge else ["-o", "run.txt"]
        example.run(["glpsol"], theirs, "--wglp", "run.glp", *options, *report)
        is_random = RANDOM.search(example.model.read_text(errors="replace"))
        example.run(orbitope, ours, "--wglp", "run.glp", *options)
        if is_random:
            Example(theirs / "run.glp").run(orbitope, ours, *options)
        else:
            compare_models(ours / "run.glp", theirs / "run.glp")

        ours_found, theirs_found = (Outcome.read(side / "run.sol") for side in (ours, theirs))
        with (theirs / "run.glp").open() as file:
            compare_optima(ours_found, theirs_found, -1 if " max " in file.readline() else 1)
        unfinished = [
            name
            for name, outcome in (("Orbitope", ours_found), ("glpsol", theirs_found))
            if not outcome.is_proven
        ]
        if example.model.suffix != ".mod" and unfinished:
            raise DifferenceError(f"{unfinished} did not finish")
        summary = f"unfinished by {' and '.join(unfinished)}" if unfinished else "same optimum"
        if is_random:
            return f"{summary}, on glpsol's random data"

        # Given glpsol's solution, we must print what it prints, whether or not that is unique.
        if not is_huge:
            given = ["-r", str(theirs / "run.sol"), "-y", "printed"]
            example.run(orbitope, replay, *given, *report)
            compare_output(replay, theirs)
            require_close(
                "report", read_report_tables(replay), read_report_tables(theirs), tolerance=2e-5
            )
        try:
            compare_output(ours, theirs)
        except DifferenceError:
            solution = read_lines(ours / "run.sol")
            if is_huge or not find_first_difference(solution, read_lines(theirs / "run.sol"), 1e-9):
                raise
            # The solutions differ, so glpsol must print from ours what we print.
            shutil.rmtree(replay)
            example.run(["glpsol"], replay, "-r", str(ours / "run.sol"), "-y", "printed")
            compare_output(ours, replay)
            return f"{summary}; same model; same printing from each other's solutions"
        return f"{summary}; same model; same printing"


def compare_answers(examples: list[Example], orbitope: list[str], time_limit: int) -> bool:
    def run_comparison(example: Example) -> tuple[bool, str]:
        try:
            return True, compare_example(example, orbitope, time_limit)
        except DifferenceError as difference:
            return False, f"DIFFERENT: {difference}"

    agreement_count = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for example, (is_same, text) in zip(
            examples, pool.map(run_comparison, examples), strict=True
        ):
            agreement_count += is_same
            print(f"{example.name:16} {text}", flush=True)
    print(f"{agreement_count} of {len(examples)} examples agree")
    return agreement_count == len(examples)


def measure_programs(
    example: Example, programs: list[list[str]], *options: str
) -> list[tuple[float, float]]:
    """Each program's best time of up to five runs, fewer if they are long, with its peak memory."""
    results = []
    with tempfile.TemporaryDirectory() as temp_directory:
        for program in programs:
            runs = [example.run(program, Path(temp_directory), *options)]
            repeats = min(4, int(0.3 / runs[0][0]))
            runs += [example.run(program, Path(temp_directory), *options) for _ in range(repeats)]
            results.append(min(runs))
    return results


def compare_times(examples: list[Example], orbitope: list[str], time_limit: int) -> None:
    print(f"{'milliseconds':16} {'Orbitope':>9} {'glpsol':>9}")
    for example in examples:
        limit = 60 if example.name == "huge.mod" else time_limit
        (ours, _), (theirs, _) = measure_programs(
            example, [orbitope, ["glpsol"]], "--tmlim", str(limit)
        )
        remark = f"slower by {1000 * (ours - theirs):.0f}" if ours > theirs + 0.01 else ""
        if min(ours, theirs) >= limit:
            remark = "both stopped by the time limit"
        print(f"{example.name:16} {1000 * ours:9.1f} {1000 * theirs:9.1f}  {remark}", flush=True)


def compare_generation(examples: list[Example], orbitope: list[str]) -> None:
    for example in examples:
        ours, theirs = measure_programs(example, [orbitope, ["glpsol"]], "--check")
        print(
            f"{example.name}: {ours[0]:.2f} s and {ours[1]:.0f} MB against {theirs[0]:.2f} s and "
            f"{theirs[1]:.0f} MB: {theirs[0] / ours[0]:.1f} times as fast, "
            f"in {ours[1] / theirs[1]:.0%} of the memory"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["answers", "times", "generation"])
    parser.add_argument("names", nargs="*", help="file names of examples; all by default")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/orbitope")
    parser.add_argument("--examples", type=Path, default="/usr/share/doc/glpk-utils/examples")
    parser.add_argument("--time-limit", type=int, default=1, metavar="SECONDS")
    arguments = parser.parse_intermixed_args()

    orbitope = [str(arguments.binary.resolve()), "glpsol"]
    found = list(find_examples(arguments.examples.resolve()))
    names = arguments.names
    if arguments.task == "generation":
        found.append(Example(ROOT / "crates/bench/models/energy.mod"))
        names = names or ["huge.mod", "energy.mod"]
    examples = [example for example in found if not names or example.name in names]
    if len(examples) < max(1, len(names)):
        parser.error(f"examples are missing from {arguments.examples}")
    if arguments.task == "answers":
        return 0 if compare_answers(examples, orbitope, arguments.time_limit) else 1
    if arguments.task == "times":
        compare_times(examples, orbitope, arguments.time_limit)
    else:
        compare_generation(examples, orbitope)
    return 0


if __name__ == "__main__":
    sys.exit(main())
