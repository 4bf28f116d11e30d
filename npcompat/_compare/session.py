"""The sequence of runs that makes one comparison."""

import json
import signal
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from npcompat._compare import mending, report
from npcompat._compare.job import Job
from npcompat._compare.judging import Judge, Judgement, unrepeatable
from npcompat._compare.launching import Launcher
from npcompat._compare.mending import Mend
from npcompat._compare.record import Failure, Place, Record
from npcompat._instrument.runner import NOTHING_INSTRUMENTED, Program

_EXIT_STATUS = {report.AGREE: 0, report.DEPARTS: 1, report.FAILED: 2}
_MOST_CLOSE_UPS = 2


class _Float64Failed(Exception):
    def __init__(self, failure: Failure, output: str = "") -> None:
        self.failure, self.output = failure, output


class _Comparison:
    def __init__(self, launcher: Launcher, job: Job, rtol: float, show_output: bool) -> None:
        self._launcher, self._job, self._rtol = launcher, job, rtol
        self._ignored: set[Place] = set()
        self.aligned: Place | None = None
        self.double = self._run_double("recording", show_output)
        if not self.double.instrumented:
            raise _Float64Failed(Failure(NOTHING_INSTRUMENTED))
        self._single_job = replace(
            job,
            allow_float64=False,
            patience=3 + 10 * self.double.seconds,
            tick_limit=2 * self.double.ticks,
        )
        self.single = self._run_single("recording", show_output)

    def _run_double(self, purpose: str, show_output: bool = False, **changes: Any) -> Record:
        record = self._launcher.run(replace(self._job, **changes), purpose, show_output)
        if failure := record.failure:
            if purpose != "recording":
                failure = failure._replace(message=f"when it is run again: {failure.message}")
            raise _Float64Failed(failure, record.output)
        return record

    def _run_single(self, purpose: str, show_output: bool = False, **changes: Any) -> Record:
        return self._launcher.run(replace(self._single_job, **changes), purpose, show_output)

    def _judge(self, single: Record) -> Judge:
        return Judge(self.double, single, self._rtol, self._ignored)

    def _repeat_double(self, purpose: str, close_ups: dict[Place, list[int]]) -> None:
        """Run float64 again. What differs from the last time cannot be blamed on float32."""
        again = self._run_double(purpose, close_ups=close_ups)
        self._ignored |= unrepeatable(self.double, again)
        self.double = again

    def _align_vectors(self, first: Place) -> bool:
        """Record anew with vectors aligned, if `first` decomposes; return whether that was done."""
        if self.single.failure or not self.double.histories[first].site.decomposes:
            return False
        job = replace(self._job, aligns_vectors=True)
        double = self._launcher.run(job, "aligning vectors")
        if double.failure:  # the program counts on the signs that it got
            return False
        self._job, self._single_job = job, replace(self._single_job, aligns_vectors=True)
        self.double, self.single = double, self._run_single("aligning vectors")
        self.aligned = first
        return True

    def judgement(self) -> Judgement:
        judge = self._judge(self.single)
        judgement = judge.judgement()
        if judgement.findings and self._align_vectors(judgement.findings[0].place):
            judge = self._judge(self.single)
            judgement = judge.judgement()
        close_ups: dict[Place, list[int]] = {}
        for _ in range(_MOST_CLOSE_UPS):
            if not (more := judge.close_ups(judgement)):
                break
            close_ups = {
                place: sorted({*close_ups.get(place, ()), *more.get(place, ())})
                for place in close_ups.keys() | more.keys()
            }
            self._repeat_double("looking closer", close_ups)
            self.single = self._run_single("looking closer", close_ups=close_ups)
            judge = self._judge(self.single)
            judgement = judge.judgement()
        if not close_ups and (judgement.findings or self.single.failure):
            self._repeat_double("checking that it repeats", {})
            judgement = self._judge(self.single).judgement()
        return judgement

    def mend(self, judgement: Judgement) -> Mend | None:
        """Return a block that makes the runs agree, if a run with one shows that it does."""
        departing = [finding.place[:2] for finding in judgement.findings]
        failure = self.single.failure
        if failure and failure.file and failure.line:
            departing.append((failure.file, failure.line))
        if not departing:
            return None
        first = judgement.findings[0].place if judgement.findings else None
        callers = self.double.histories[first].callers if first else ()
        for mend in mending.candidates([departing[0], *callers], departing):
            record = self._run_single("trying a mend", mend=tuple(mend))
            if not record.failure and not self._judge(record).judgement().findings:
                return mend
        return None

    def costs(self) -> tuple[Record, Record | None]:
        # float64 goes last, so that the files which the program leaves are the right ones.
        single = None if self.single.failure else self._run_single("timing", records=False)
        return self._run_double("timing", records=False), single


def _outcome(launcher: Launcher, job: Job, rtol: float, show_output: bool) -> report.Data:
    try:
        comparison = _Comparison(launcher, job, rtol, show_output)
        judgement = comparison.judgement()
        mend = comparison.mend(judgement)
        double, single = comparison.costs()
    except _Float64Failed as stop:
        return report.failed(stop.failure, stop.output, rtol)
    judged = single if single and single.failure else comparison.single
    return report.compared(judgement, judged, rtol, mend, comparison.aligned, (double, single))


def compare(
    program: Program, packages: tuple[str, ...], *, rtol: float, as_json: bool, show_output: bool
) -> int:
    """Run `program` under each policy, print the report, and return the exit status."""
    # Leave by an exception, so that the run in progress and the temporary files go too.
    previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        with (
            tempfile.TemporaryDirectory(prefix="npcompat-") as folder,
            closing(Launcher(Path(folder))) as launcher,
        ):
            job = Job(program, packages, Path(folder, "record"))
            data = _outcome(launcher, job, rtol, show_output)
    except KeyboardInterrupt:
        print("npcompat compare: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, previous)
    text = json.dumps(data, indent=2) if as_json else report.text(data)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    return _EXIT_STATUS[data["verdict"]]
