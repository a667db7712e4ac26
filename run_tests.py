"""Runs every test, Rust and Python. It needs only Rust and Python 3.10 or later.

Arguments are passed to pytest. With `--python` first, the Rust tests are left out.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PACKAGE = ROOT / "target/python/orbitope"


def start_installing() -> subprocess.Popen[bytes]:
    """Installs what the Python tests use, while Rust compiles."""
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    options = ["--quiet", "--disable-pip-version-check", "--no-compile"]
    requirements = ROOT / "python/tests/requirements.txt"
    return subprocess.Popen([PYTHON, "-m", "pip", "install", *options, "-r", requirements])


def build_package() -> None:
    """Builds the extension along with the Rust tests, so that nothing is compiled twice."""
    command = "cargo build --workspace --lib --tests --message-format json-render-diagnostics"
    output = subprocess.run(command.split(), check=True, stdout=subprocess.PIPE).stdout
    library = next(
        file
        for message in map(json.loads, output.splitlines())
        if message.get("target", {}).get("kind") == ["cdylib"] and not message["profile"]["test"]
        for file in message["filenames"]
    )
    shutil.rmtree(PACKAGE, ignore_errors=True)
    shutil.copytree(ROOT / "python/orbitope", PACKAGE)
    shutil.copy(library, PACKAGE / ("_core.pyd" if os.name == "nt" else "_core.abi3.so"))


def main(arguments: list[str]) -> int:
    os.chdir(ROOT)
    with start_installing() as installing:
        build_package()
    if installing.returncode:
        return installing.returncode
    if arguments[:1] == ["--python"]:
        del arguments[0]
    else:
        subprocess.run(["cargo", "test", "--workspace"], check=True)
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE.parent)}
    return subprocess.call([PYTHON, "-m", "pytest", *arguments], env=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
