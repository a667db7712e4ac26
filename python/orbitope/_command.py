"""The ``orbitope`` command, as the package installs it."""

import signal
import sys

from ._core import run_command


def main() -> int:
    # The command handles Ctrl-C itself, and Python's handler would only defer it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv)
