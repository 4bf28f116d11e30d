"""Running pytest on a small project."""

import json
import os
import re
import subprocess
import sys
import textwrap


class Run:
    def __init__(self, process, report):
        self.status = process.returncode
        self.output = process.stdout + process.stderr
        found = re.findall(r"^(PASSED|FAILED|ERROR|XFAIL) \S+?::(\S+)", self.output, re.MULTILINE)
        self.passed = [name for outcome, name in found if outcome == "PASSED"]
        self.excused = [name for outcome, name in found if outcome == "XFAIL"]
        self.failed = [name for outcome, name in found if outcome in ("FAILED", "ERROR")]
        tests = json.loads(report.read_text())["tests"] if report.exists() else []
        #: The entries of report.json, by the test's plain name.
        self.findings = {x["id"].split("::")[-1].removesuffix("[float64_off]"): x for x in tests}
        self.kinds = {name: finding["kind"] for name, finding in self.findings.items()}

    def check(self, count):
        assert (self.status, len(self.passed)) == (0, count), self.output
        return self.passed


def run_pytest(folder, *arguments, env=None, launch=("-m", "pytest"), typed="", **files):
    """Write the files, whose names are given as keywords, and run pytest on them."""
    for name, text in {"pytest.ini": "[pytest]", **files}.items():
        path = folder / (name if "." in name else f"{name}.py")
        if name in files or not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(textwrap.dedent(text))
    # Other plugins are loaded only where a test names them, as they are slow to start.
    plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "pytest_npcompat"}
    process = subprocess.run(
        [sys.executable, *launch, "-rA", "--strict-markers", *arguments],
        cwd=folder,
        env=os.environ | plugins | (env or {}),
        input=typed,
        capture_output=True,
        text=True,
        timeout=300,
    )
    return Run(process, folder / "report.json")
