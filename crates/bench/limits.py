"""Measures whether the release build respects its limits. Run it on an idle Unix machine."""

import argparse
import gzip
import json
import os
import random
import re
import resource
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("ORBITOPE_SHARED", ROOT.parent / "shared"))
MODEL = re.compile(r".*\.(mps|lp|mod)(\.gz|\.bz2)?")
MEMORY_CAP = 1 << 30
LARGE_NONZERO_COUNT = 1_000_000
# A nonzero count, the seconds allowed for the first incumbent, and whether they include reading.
INCUMBENT_DEADLINES = (100_000, 1.0, True), (LARGE_NONZERO_COUNT, 2.0, False)
INCUMBENT_TIMEOUT = 10
# Fast enough to repeat, and long enough for the second thread to start.
DETERMINISM_MODELS = "bell5 bell3a gt2 misc07 pk1 rgn stein45 vpm2 mas76 blend2"
PYTHON_SOLVE = """
import sys, orbitope
model = orbitope.read(sys.argv[1])
model.Params.OutputFlag = 0
print("read", flush=True)
model.optimize()
"""

# A case's name, the seconds that it took, and whether it passed.
Result = tuple[str, float, bool]
Results = Iterator[Result]


def list_corpus_models(options: argparse.Namespace) -> list[Path]:
    paths = sorted((SHARED / "corpus").rglob("*"))
    return [p for p in paths if MODEL.fullmatch(p.name) and re.search(options.only, str(p))]


def run_solve(
    options: argparse.Namespace, *arguments: str | Path, prepare: Callable[[], None] | None = None
) -> tuple[subprocess.CompletedProcess[str], float]:
    command = [options.binary, "solve", "--json", *arguments]
    with tempfile.TemporaryDirectory() as directory:
        started = time.perf_counter()
        process = subprocess.run(
            command, capture_output=True, text=True, cwd=directory, preexec_fn=prepare, check=False
        )
        return process, time.perf_counter() - started


def check_time_limit(options: argparse.Namespace) -> Results:
    for model in list_corpus_models(options):
        process, seconds = run_solve(options, model, "--time-limit", "2")
        yield model.name, seconds, seconds <= 2.5 and process.returncode in (0, 1)


def measure_interrupt(name: str, process: subprocess.Popen[bytes], delay: float) -> Results:
    """A solve that ends before the delay gives no result."""
    try:
        process.wait(delay)
    except subprocess.TimeoutExpired:
        process.send_signal(signal.SIGINT)
        started = time.perf_counter()
        process.communicate()
        seconds = time.perf_counter() - started
        yield f"{name} after {delay} s", seconds, seconds <= 0.5


def check_ctrl_c(options: argparse.Namespace) -> Results:
    devnull = subprocess.DEVNULL
    for model in list_corpus_models(options):
        for delay in options.delays:
            command = [options.binary, "solve", model]
            process = subprocess.Popen(command, stdout=devnull, stderr=devnull)
            yield from measure_interrupt(model.name, process, delay)


def check_ctrl_c_in_python(options: argparse.Namespace) -> Results:
    """The package must be importable. The time includes the interpreter's exit."""
    for model in list_corpus_models(options):
        for delay in options.delays:
            command = [sys.executable, "-c", PYTHON_SOLVE, str(model)]
            process = subprocess.Popen(command, stdout=subprocess.PIPE)
            if process.stdout is None or b"read\n" not in process.stdout:
                raise RuntimeError(f"Python cannot read {model}")
            yield from measure_interrupt(model.name, process, delay)


def generate_models(options: argparse.Namespace, nonzero_count: int) -> Iterator[tuple[Path, bool]]:
    """Yields a temporary LP file of each generated family, and whether it has integer variables."""
    generator = runpy.run_path(str(SHARED / "generate_large_model.py"))
    for family, generate in generator["FAMILIES"].items():
        if re.search(options.only, family):
            with tempfile.TemporaryDirectory() as directory:
                path = Path(directory) / f"{family}.lp"
                model = generate(nonzero_count, random.Random(1))
                model.write(path)
                yield path, bool(model.binaries)


def check_large_models(options: argparse.Namespace) -> Results:
    """Stops each generated family by a time limit and by Ctrl-C, at each of `options.seconds`."""
    for model, _ in generate_models(options, LARGE_NONZERO_COUNT):
        with ThreadPoolExecutor(options.jobs) as executor:
            runs = executor.map(partial(measure_stop_delays, options, model), options.seconds)
            for results in runs:
                yield from results
                print(*(f"{case_name}: {delay:.3f} s" for case_name, delay, _ in results), sep="; ")


def check_first_incumbent(options: argparse.Namespace) -> Results:
    """Measures the time to the first solution of each generated family with integer variables."""
    limits = "--set", "SolutionLimit=1", "--time-limit", str(INCUMBENT_TIMEOUT)
    for nonzero_count, max_seconds, includes_reading in INCUMBENT_DEADLINES:
        for model, has_integers in generate_models(options, nonzero_count):
            if not has_integers:
                continue
            process, wall_seconds = run_solve(options, model, *limits)
            process.check_returncode()
            result = json.loads(process.stdout)
            seconds = wall_seconds if includes_reading else result["seconds"]
            has_incumbent = result["objective"] is not None
            case_name = f"{model.name} with {nonzero_count:,} nonzeros"
            case_name += "" if has_incumbent else " (no incumbent)"
            print(f"{case_name}: {seconds:.3f} s")
            yield case_name, seconds, has_incumbent and seconds <= max_seconds


def measure_stop_delays(options: argparse.Namespace, model: Path, limit: int) -> list[Result]:
    """Returns the delays after a time limit and after Ctrl-C. A solve that ends earlier has none."""
    process, seconds = run_solve(options, model, "--time-limit", str(limit))
    results = []
    if seconds > limit or process.returncode != 0:
        is_on_time = process.returncode == 0 and seconds <= limit + 0.5
        results.append((f"{model.name} with limit {limit} s", seconds - limit, is_on_time))
    devnull = subprocess.DEVNULL
    running = subprocess.Popen([options.binary, "solve", model], stdout=devnull, stderr=devnull)
    return [*results, *measure_interrupt(model.name, running, limit)]


def check_rejections(options: argparse.Namespace) -> Results:
    def cap_memory() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    malformed_files = {
        "set.mod": b"set S := 1..1e12;\nvar x{S};\n",
        "brackets.mod": b"param p := " + b"(" * 100_000 + b"1" + b")" * 100_000 + b";\n",
        "recursion.mod": b"param p{i in 0..1e15} := p[i + 1];\nvar x;\nminimize z: p[0] * x;\n",
        "cycle.mod": b"param p{i in 0..1} := p[1 - i];\nvar x;\nminimize z: p[0] * x;\n",
        "line.lp.gz": gzip.compress(b"x" * (64 << 20)) * 256,
    }
    with tempfile.TemporaryDirectory() as directory:
        for name, content in malformed_files.items():
            (Path(directory) / name).write_bytes(content)
        for model in [*Path(directory).iterdir(), *sorted((SHARED / "cases").glob("bad_*"))]:
            process, seconds = run_solve(options, model, prepare=cap_memory)
            location = re.escape(model.name) + ("" if model.suffix == ".gz" else r":\d+")
            is_rejected = process.returncode == 1 and bool(re.search(location, process.stderr))
            yield model.name, seconds, is_rejected and seconds <= 5


def check_determinism(options: argparse.Namespace) -> Results:
    for model in list_corpus_models(options):
        if model.name.split(".")[0] in DETERMINISM_MODELS.split():
            limits = "--threads", "2", "--set", "NodeLimit=3000"
            runs = [run_solve(options, model, *limits) for _ in range(20)]
            results = [json.loads(process.stdout) | {"seconds": 0} for process, _ in runs]
            is_same = results[0]["values"] and all(result == results[0] for result in results)
            yield model.name, max(seconds for _, seconds in runs), bool(is_same)


CHECKS = {
    "refusals": check_rejections,
    "repeats": check_determinism,
    "time_limit": check_time_limit,
    "ctrl_c": check_ctrl_c,
    "large_models": check_large_models,
    "first_incumbent": check_first_incumbent,
    "ctrl_c_in_python": check_ctrl_c_in_python,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=CHECKS)
    parser.add_argument("--binary", type=os.path.abspath, default=ROOT / "target/release/orbitope")
    parser.add_argument("--only", default="", help="a pattern for model paths and families")
    parser.add_argument("--delays", type=float, nargs="+", default=[0.1, 0.7])
    parser.add_argument("--seconds", type=int, nargs="+", default=range(1, 21))
    parser.add_argument("--jobs", type=int, default=1, help="large models to solve at once")
    options = parser.parse_args()
    # A background job ignores SIGINT, and would pass that on to the solves.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    failures = 0
    for check in options.checks:
        results = list(CHECKS[check](options))
        for case_name, seconds, _ in (result for result in results if not result[2]):
            print(f"FAILED {check}: {case_name}, {seconds:.3f} s")
            failures += 1
        case_name, seconds, _ = max(results, key=lambda result: result[1])
        print(f"{check}: {len(results)} tried; the slowest is {case_name}, {seconds:.3f} s")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
