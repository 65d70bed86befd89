"""The `confero` command."""

import signal
import sys

from confero import _native


def main() -> int:
    # Python's handler would only note Ctrl-C, for when Rust returns.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["confero", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
