"""The `npupipe` command: it becomes the program that the package holds."""

import os
import signal
import sys
from typing import NoReturn

from ._library import PROGRAM


def main() -> NoReturn:
    # Python ignores these two, and the program and the command that it records would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["npupipe", *sys.argv[1:]])


if __name__ == "__main__":
    main()
