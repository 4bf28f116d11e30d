"""`python -m benchmarks [NAME [ARGS...]]`: one benchmark, or those that need only NumPy."""

import importlib
import pkgutil
import sys
from pathlib import Path

from benchmarks.timing import print_machine

NUMPY_ONLY = ["overhead", "float32"]


def main(argv: list[str]) -> int:
    folder = Path(__file__).parent
    names = [
        module.name
        for module in pkgutil.iter_modules([str(folder)])
        if not module.name.startswith("_") and module.name != "timing"
    ]
    if argv and argv[0] not in names:
        print(f"usage: python -m benchmarks [{' | '.join(names)}] [ARGS...]", file=sys.stderr)
        return 0 if argv[0] in ("-h", "--help") else 2
    print_machine()
    modules = [importlib.import_module(f"benchmarks.{name}") for name in argv[:1] or NUMPY_ONLY]
    return max(module.main(argv[1:]) or 0 for module in modules)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
