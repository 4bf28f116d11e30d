"""What the first process tells the second, in a folder that they share."""

import json
from dataclasses import dataclass, field
from pathlib import Path

#: Among the tests' times, the longest that anything else took: starting, or a fixture.
OVERHEAD = ""


@dataclass
class Job:
    folder: str
    policy: bool
    #: The files that hold tests for this policy.
    files: list[str]
    #: How many more failures `--maxfail` allows; 0 for any number.
    maxfail: int
    #: The seconds that each test took with float64 on, by its plain id, and `OVERHEAD`.
    seconds: dict[str, float]
    #: The tests that have run already, in a process that died.
    done: list[str] = field(default_factory=list)

    @property
    def events(self) -> Path:
        """The file that the second process reports in, as one line of JSON for each event."""
        return Path(self.folder, "events")

    def save(self) -> None:
        Path(self.folder, "job").write_text(json.dumps(vars(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: str) -> "Job":
        return cls(**json.loads(Path(folder, "job").read_bytes()))
