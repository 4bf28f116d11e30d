import pytest

from tests.optional import require
from tools import generate_stubs

jedi = require("jedi")


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    return lambda code: jedi.Script(
        code, project=jedi.Project(tmp_path), environment=jedi.InterpreterEnvironment()
    )


@pytest.mark.parametrize("name", generate_stubs.mirrors())
def test_every_name_completes(name, script):
    theirs = generate_stubs.numpy_module(name)
    names = [*getattr(theirs, "__all__", ()), *generate_stubs.public_names(theirs)]
    expected = {key for key in [*names, *generate_stubs.OWN.get(name, ())] if key[0] != "_"}
    offered = {each.name for each in script(f"import {name} as module\nmodule.").complete()}
    assert expected - offered == set()


@pytest.mark.parametrize(
    ("start", "completion"),
    [
        ("np.linalg.", "svd"),
        ("np.lib.stride_tricks.", "sliding_window_view"),
        ("np.testing.", "assert_close"),
        ("np.random.Generator.", "standard_normal"),
        ("np.linspace(0, 1, ", "endpoint="),
        ("np.Size([1]).", "numel"),
    ],
)
def test_completion_goes_on_past_the_first_name(start, completion, script):
    assert completion in {
        each.name for each in script(f"import npcompat as np\n{start}").complete()
    }
