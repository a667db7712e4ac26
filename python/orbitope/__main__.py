"""``python -m orbitope program.py ARGS`` runs a program with ``gurobipy`` resolving to Orbitope."""

import runpy
import sys
from pathlib import Path

import orbitope

USAGE = """usage: python -m orbitope PROGRAM.py [ARGUMENTS]

Runs a gurobipy program with Orbitope in its place. To solve a model file, run `orbitope solve`."""


def main() -> int:
    del sys.argv[0]
    if sys.argv[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if not sys.argv:
        print(USAGE, file=sys.stderr)
        return 2
    program = Path(sys.argv[0])
    if not program.is_file():
        print(f"error: there is no file {program}\n\n{USAGE}", file=sys.stderr)
        return 2
    sys.modules["gurobipy"] = orbitope
    # As `python PROGRAM.py` does: the program's directory replaces the working directory.
    sys.path[: 0 if getattr(sys.flags, "safe_path", False) else 1] = [str(program.resolve().parent)]
    runpy.run_path(sys.argv[0], run_name="__main__")
    return 0


if __name__ == "__main__":
    sys.exit(main())
