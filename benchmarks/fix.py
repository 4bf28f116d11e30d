"""`npcompat fix` on programs that float32 breaks, and whether its marks hold on other inputs.

Each program is fixed in a copy. `npcompat compare` then judges the marked copy on inputs that the
search never saw, which are made by changing a constant.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.timing import print_table

PROGRAMS = Path(__file__).with_name("fix_programs.toml")


def copy_public(script: Path, folder: Path) -> Path:
    for path in script.parent.rglob("*.py"):
        copy = folder / path.relative_to(script.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    return folder / script.name


def copy_kernel(checkout: Path, name: str, folder: Path) -> Path:
    """Copy a kernel and its initialiser, with a script that saves their outputs at preset S."""
    info = json.loads((checkout / "bench_info" / f"{name}.json").read_bytes())["benchmark"]
    module, source = info["module_name"], checkout / "npbench/benchmarks" / info["relative_path"]
    for file in (f"{module}.py", f"{module}_numpy.py"):
        shutil.copy(source / file, folder)
    lines = [f"import pickle, {module}, {module}_numpy"]
    lines += [f"{key} = {value!r}" for key, value in info["parameters"]["S"].items()]
    if setup := info.get("init"):
        made, given = (", ".join(setup[key]) for key in ("output_args", "input_args"))
        lines.append(f"{made} = {module}.{setup['func_name']}({given})")
    lines.append(f"result = {module}_numpy.{info['func_name']}({', '.join(info['input_args'])})")
    lines.append("with open('outputs.pickle', 'wb') as file:")
    lines.append(f"    pickle.dump([{', '.join(['result', *info['output_args']])}], file)\n")
    (folder / "main.py").write_text("\n".join(lines))
    return folder / "main.py"


def npcompat(script: Path, *words: str) -> dict[str, Any]:
    command = [sys.executable, "-m", "npcompat", *words, "--json", script.name]
    done = subprocess.run(command, cwd=script.parent, stdout=subprocess.PIPE, input=b"")
    report: dict[str, Any] = json.loads(done.stdout)
    return report


def holds(script: Path, old: str, new: str) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(script.parent, Path(name, "program")))
        files = [folder / script.name, *sorted(folder.glob("*.py"))]
        path = next(path for path in files if old.encode() in path.read_bytes())
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        verdict = npcompat(files[0], "compare")["verdict"]
    if verdict != "agree":
        print(f"    with {new}: {verdict}", file=sys.stderr)
    return bool(verdict == "agree")


def measure(copy: Callable[[Path], Path], unseen: list[list[str]], jobs: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        script = copy(Path(folder))
        report = npcompat(script, "fix", "--apply", f"--jobs={jobs}")
        changes = unseen if report["verdict"] == "marked" else []
        return report | {"held": [holds(script, old, new) for old, new in changes]}


def row(report: dict[str, Any]) -> list[object]:
    if report["verdict"] != "marked":
        return [report["verdict"], report["trials"], "", "", "", ""]
    return [
        f"{len(report['marks'])}{' (chaotic)' if report['chaotic'] else ''}",
        report["trials"],
        f"{report['single_share']:.0%}",
        f"{report['error']:.0e}",
        f"{sum(report['held'])} of {len(report['held'])}",
        "yes" if report["gains"] else "no",
    ]


def summary(reports: list[dict[str, Any]]) -> str:
    broken = [x for x in reports if x["verdict"] != "needs nothing" and not x["chaotic"]]
    mended = [x for x in broken if x["verdict"] == "marked"]
    held = [x for report in mended for x in report["held"]]
    text = f"Mended {len(mended)} of the {len(broken)} that break and are not chaotic."
    if mended:
        text += (
            f" Median: {statistics.median(len(x['marks']) for x in mended):g} marks,"
            f" {statistics.median(x['trials'] for x in mended):g} runs."
            f" Mean single: {statistics.mean(x['single_share'] for x in mended):.0%}."
            f" Held on {sum(held)} of {len(held)} unseen inputs."
        )
    return text


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks fix", description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path, help="NPBench's, or others in the list")
    parser.add_argument("--list", type=Path, default=PROGRAMS, help="default: %(default)s")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args(argv)
    listed = tomllib.loads(options.list.read_text(encoding="utf-8"))
    checkouts = {path.resolve().name: path.resolve() for path in options.checkouts}
    programs: list[tuple[dict[str, Any], Callable[[Path], Path]]] = []
    for entry in listed.get("public", []):
        name, _, path = entry["path"].partition("/")
        if name in checkouts:
            programs.append((entry, partial(copy_public, checkouts[name] / path)))
    for entry in listed.get("npbench", []) if "npbench" in checkouts else []:
        programs.append((entry, partial(copy_kernel, checkouts["npbench"], entry["name"])))
    programs = [x for x in programs if not options.only or x[0]["name"] in options.only]
    if not programs:
        parser.error("these checkouts hold none of the listed programs")
    reports, rows = [], []
    for entry, copy in programs:
        reports.append(measure(copy, entry["unseen"], options.jobs))
        rows.append([entry["name"], entry.get("field", "NPBench"), *row(reports[-1])])
        print(*rows[-1], sep=" | ", file=sys.stderr)
    print_table(["Program", "Field", "Marks", "Runs", "Single", "Error", "Held", "Gains"], rows)
    print(summary(reports))
    return int(any(report["verdict"] not in ("marked", "needs nothing") for report in reports))
