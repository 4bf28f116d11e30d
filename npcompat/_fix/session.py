"""One `npcompat fix`: find marks, confirm and measure them, and hand them over."""

import math
import sys

from npcompat._fix import thresholds
from npcompat._fix.finder import Finder
from npcompat._fix.patches import diff_folder, unified_diff, write_all
from npcompat._fix.report import Check, Cost, Mark, Report
from npcompat._fix.sites import Site, Sources
from npcompat._fix.trials import OutOfTrials, Request, Trials, show_progress
from npcompat._instrument.wording import short_path
from npcompat._trial import Judgement, NoVerdict, departures, interruptible


def fix(request: Request, *, applies: bool, as_json: bool) -> int:
    """Print the diff and the report, and return the exit status."""
    report, sources = Report(request.rtol), Sources(request.options.packages)
    trials, interruption = Trials(request), 0
    with interruptible():
        with trials:
            finder = Finder(trials, sources)
            try:
                finder.find()
                if not finder.hopeless:
                    _confirm(finder, report)
                if finder.searched:
                    _look_for_chaos(finder, report)
            except OutOfTrials:
                report.stopped = "limit"
            except NoVerdict as error:
                report.verdict = "float64 failed"
                report.details += [str(error), *getattr(error, "__notes__", ())]
                report.output = error.output
            except (OSError, SyntaxError) as error:
                report.verdict, report.details = "unreadable", [str(error)]
            except KeyboardInterrupt as error:
                trials.stop()
                report.stopped, interruption = "interrupt", getattr(error, "status", 130)
            finally:
                show_progress("")
            report.trials = trials.count
            if report.verdict == "not found":
                _describe(finder, report)
        changes = sources.changes(finder.marks) if report.marks else []
        if changed := sources.changed():
            names = ", ".join(short_path(str(path)) for path in changed)
            report = Report(request.rtol, "changed", trials=trials.count, details=[names])
        elif changes:
            report.diff, report.diff_folder = unified_diff(changes), diff_folder(changes)
            if applies and not report.status and not interruption:
                try:
                    write_all(changes)
                    report.applied = True
                except OSError as error:
                    report.write_error = str(error)
    if as_json:
        print(report.as_json())
    else:
        sys.stdout.buffer.write(report.diff)
        sys.stdout.flush()
        print(report.as_text(), file=sys.stderr)
    return interruption or report.status


def _confirm(finder: Finder, report: Report) -> None:
    """Run the marked program afresh and unobserved, alone on the machine, and then plain NumPy."""
    trials, given = finder.trials, finder.given[0]
    reference = trials.reference(given)
    trials.stage = "confirming"
    marked = trials.run_marked(finder.marks, given, records=False)
    judgement = reference.judge(marked, finder.rtol)
    report.confirmed = judgement.agrees
    if not judgement.agrees:
        report.details += _differences(judgement)
        return
    plain = trials.run_marked(
        frozenset(), given, allow_float64=True, instrumented=False, records=False
    )
    if not plain.failure:
        report.float64, report.float32 = (
            Cost(x.cpu_seconds, x.peak_bytes) for x in (plain, marked)
        )


def _look_for_chaos(finder: Finder, report: Report) -> None:
    given = finder.searched[-1]
    reference = finder.trials.reference(given)
    if reference.jittered().failure:  # as it may, if a tolerance is near float64's rounding
        return
    moved = reference.chaos(finder.rtol).differences
    report.moved = moved[0].answer if moved else ""
    # In chaos an error grows step by step. At a tie, or in a residual, it is large at once.
    unmarked = finder.trials.outcomes[frozenset(), given].trial
    runs = {place: work.runs for place, work in reference.trial.work.items()}
    report.chaotic = bool(moved) and any(
        x.error < thresholds.CHAOS_EARLY_ERROR
        and x.worst_error > thresholds.CHAOS_LATE_ERROR
        and runs.get((x.file, x.line), 0) >= thresholds.CHAOS_STEPS
        for x in departures(reference.trial, unmarked, thresholds.CHAOS_LEAST_ERROR)
    )


def _describe(finder: Finder, report: Report) -> None:
    """Put in `report` what the finished trials show. This runs nothing."""
    outcomes = {
        given: outcome
        for given in finder.trials.references
        if (outcome := finder.trials.outcomes.get((finder.marks, given)))
    }
    if finder.hopeless:
        report.hopeless = str(finder.hopeless)
        report.details += _differences(outcomes[finder.hopeless].judgement)
    errors = [outcome.judgement.error for outcome in outcomes.values()]
    if not errors or max(errors) > finder.rtol or report.confirmed is False:
        return
    report.verdict = "marked" if finder.marks else "needs nothing"
    report.marks = [
        Mark(site, "" if site.keep else finder.sources.text(site), _reason(finder, site))
        for site in sorted(finder.marks)
    ]
    report.minimal = finder.is_minimal
    report.checked = [
        Check(given, given in finder.searched, outcome.judgement.error)
        for given, outcome in outcomes.items()
    ]
    report.unchecked = [given for given in finder.given if given not in outcomes]
    first = next(iter(outcomes.values()))
    report.single_share = first.trial.single_share
    report.not_compared = list(first.judgement.not_compared)


def _reason(finder: Finder, site: Site) -> str:
    """Say what happened in the trial that lacked only this mark."""
    for given, bar in finder.bars.items():
        outcome = finder.trials.outcomes.get((finder.marks - {site}, given))
        if not outcome or bar.is_met_by(outcome):
            continue
        if outcome.judgement.error > finder.rtol:
            found = departures(finder.trials.reference(given).trial, outcome.trial, finder.rtol)
            cause = "rounding"
            if found:
                cause = f"{found[0].cause} at {short_path(found[0].file)}:{found[0].line}"
            worst = max(outcome.judgement.differences, key=lambda x: x.error)
            if outcome.trial.failure:
                return f"{cause}; without it the program fails: {worst.single}"
            if worst.error == math.inf:
                return f"{cause}; without it {worst.answer} differs ({worst.single})"
            return f"{cause}; without it {worst.answer} is off by {worst.error:.1e}"
        if new := outcome.overflows - bar.overflows:
            (file, line), _ = min(new)
            return f"margin; without it a double overflows at {short_path(file)}:{line}"
        return f"margin; without it the error is {outcome.judgement.error:.1e}"
    return "not yet tried without it"


def _differences(judgement: Judgement) -> list[str]:
    return [str(x) for x in sorted(judgement.differences, key=lambda x: -x.error)[:3]]
