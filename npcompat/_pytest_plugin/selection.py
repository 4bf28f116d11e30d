"""Which tests this process runs, and under which ids.

A process imports each module once, so it runs the tests of one policy only. The first process
also runs those that have none.
"""

import copy
from collections.abc import Generator
from pathlib import Path

import pytest

from npcompat._pytest_plugin.ids import (
    label_name,
    labelled,
    set_id,
    split_label,
    without_parameters,
)
from npcompat._pytest_plugin.job import Job
from npcompat._pytest_plugin.settings import POLICIES

#: The policy that an item runs under, if it has one.
POLICY = pytest.StashKey[bool]()


def marked_policies(mark: pytest.Mark) -> tuple[bool, ...]:
    """Return the policies that a marker names; none if it is malformed."""
    match [*mark.args, *mark.kwargs.values()]:
        case [bool(allow)] if mark.kwargs.keys() <= {"policy"}:
            return (allow,)
        case [str(choice)] if mark.kwargs.keys() <= {"policy"}:
            return POLICIES.get(choice, ())
    return ()


class Selection:
    def __init__(
        self, config: pytest.Config, default: tuple[bool, ...], policy: bool, job: Job | None
    ) -> None:
        self._config, self._default, self._policy, self._job = config, default, policy, job
        #: The files that hold tests for the other policy.
        self.files_elsewhere: set[str] = set()
        #: Every test that was collected, by its plain id.
        self.tests: dict[str, pytest.Item] = {}
        # Copies that answer to a labelled id on the command line, and the test to run for each.
        self._aliases: dict[int, tuple[pytest.Item, pytest.Item | None]] = {}
        self._labelled_names: dict[str, list[tuple[str, bool]]] | None = None

    def _wanted(self, item: pytest.Item) -> tuple[bool, ...]:
        mark = item.get_closest_marker("float64")
        return self._default if mark is None else marked_policies(mark)

    def runs_here(self, item: pytest.Item) -> bool:
        wanted = self._wanted(item)
        return self._policy in wanted if wanted else self._job is None

    def _assign(self, item: pytest.Item) -> bool:
        """Label the item's id if it is to run under this process's policy, and is not labelled."""
        wanted = self._wanted(item)
        if (not self._policy) in wanted:
            self.files_elsewhere.add(str(item.path))
        if POLICY in item.stash:
            return False
        self.tests[item.nodeid] = item
        if self._policy not in wanted:
            return False
        item.stash[POLICY] = self._policy
        item.extra_keyword_matches.update([item.name, labelled(item.name, self._policy)])
        set_id(item, labelled(item.nodeid, self._policy))
        return True

    def collected(self, nodes: list[pytest.Item | pytest.Collector]) -> None:
        """Label the ids. The names stay plain for now, as pytest matches its arguments to them."""
        if self._labelled_names is None:
            self._labelled_names = {}
            for argument in self._config.args:
                if (allow := split_label(argument)[1]) is not None:
                    head, _, parameters = argument.partition("::")[2].partition("[")
                    name = head.rpartition("::")[2]
                    named = self._labelled_names.setdefault(name, [])
                    named.append((f"{name}[{parameters}", allow))
        for item in [node for node in nodes if isinstance(node, pytest.Item)]:
            self._assign(item)
            for name, allow in self._labelled_names.get(item.name.partition("[")[0], []):
                # The other policy may give the parameters other ids, so its process checks those.
                is_here = allow == self._policy
                if allow in self._wanted(item) and (
                    not is_here or name == labelled(item.name, allow)
                ):
                    alias = copy.copy(item)
                    alias.name = name
                    self._aliases[id(alias)] = alias, item if is_here else None
                    nodes.append(alias)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        if self._aliases:
            meant = (self._aliases.get(id(item), (item, item))[1] for item in items)
            items[:] = {id(item): item for item in meant if item is not None}.values()
        for item in {id(item): item for item in items if POLICY in item.stash}.values():
            label_name(item, self._policy)
        return (yield)

    def schedule(self, items: list[pytest.Item]) -> None:
        """Leave this process's tests, with those that have no policy first."""
        for item in items:
            if self._assign(item):  # a conftest.py has marked it since it was collected
                label_name(item, self._policy)
        done = set(self._job.done if self._job else ())
        items[:] = [item for item in items if self.runs_here(item) and item.nodeid not in done]
        items.sort(key=lambda item: POLICY in item.stash)
        plain_ids = tuple(self._config.getoption("deselect") or ())
        if left_out := [x for x in items if split_label(x.nodeid)[0].startswith(plain_ids)]:
            self._config.hook.pytest_deselected(items=left_out)
            items[:] = [x for x in items if not split_label(x.nodeid)[0].startswith(plain_ids)]
        if self._config.getoption("lf", False):
            self._keep_last_failed(items)

    def _keep_last_failed(self, items: list[pytest.Item]) -> None:
        """`--lf` runs everything if it finds no failed test, but the other process may have one."""
        failed = self._config.cache.get("cache/lastfailed", {})
        if any(item.nodeid in failed for item in items):
            return
        others = (plain for plain, allow in map(split_label, failed) if allow != self._policy)
        if set(map(without_parameters, others)) & set(map(without_parameters, self.tests)):
            self._config.hook.pytest_deselected(items=items[:])
            items.clear()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        # A file with no marked test was not written to be imported under this policy.
        if self._job and self._policy not in self._default and collection_path.is_file():
            return str(collection_path) not in self._job.files or None
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["float64"] = sorted(self.files_elsewhere)

    def stand_in(self, nodeid: str) -> pytest.Item | None:
        """Return an item to list in place of one that the other process has collected."""
        plain = split_label(nodeid)[0]
        models = (
            test for key, test in self.tests.items() if key.startswith(without_parameters(plain))
        )
        if (model := self.tests.get(plain) or next(models, None)) is None:
            return None
        item = copy.copy(model)
        set_id(item, nodeid)
        item.name = model.name.partition("[")[0] + nodeid.removeprefix(without_parameters(nodeid))
        return item
