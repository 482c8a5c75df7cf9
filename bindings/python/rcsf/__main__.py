"""The `rcsf` command."""

import sys

from rcsf import _native


def main() -> int:
    return _native.run_command(["rcsf", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
