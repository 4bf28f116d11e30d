import asyncio
import contextlib
import inspect
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import npcompat as np


def dtype_now():
    return np.zeros(1).dtype.name


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("flag", [False, 0, numpy.False_, numpy.int8(0)])
def test_the_setter_is_seen_by_every_thread(flag):
    np.set_allow_float64(flag)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(dtype_now).result() == "float32"
    assert np.is_allow_float64() is False
    assert numpy.zeros(1).dtype == "float64"


@pytest.mark.parametrize("flag", ["false", None, 2, 0.0, [], numpy.array(True)])
@pytest.mark.parametrize("switch", [np.set_allow_float64, np.allow_float64])
def test_a_bad_flag_is_refused_and_changes_nothing(allowed, switch, flag):
    with pytest.raises(TypeError, match="float64 flag"):
        switch(flag)
    assert np.is_allow_float64() is allowed


def test_names_and_generators_from_before_a_switch_follow_it():
    from npcompat import zeros

    normal = np.random.default_rng(0).normal
    for flag, name in [(False, "float32"), (True, "float64"), (False, "float32")]:
        np.set_allow_float64(flag)
        assert zeros(2).dtype == normal(size=2).dtype == np.result_type(float) == name


def test_a_scope_nests_is_reusable_and_is_undone_by_an_exception():
    single = np.allow_float64(False)
    with pytest.raises(KeyError), single, np.allow_float64(True), single:
        assert dtype_now() == "float32"
        raise KeyError
    assert dtype_now() == "float64"


def test_the_setter_inside_a_block_lasts_until_the_block_ends():
    with np.allow_float64(True):
        with np.allow_float64(True):
            np.set_allow_float64(False)
            assert dtype_now() == "float32"
        assert dtype_now() == "float64"
    assert dtype_now() == "float64"


def suspended_in(block):
    with block:
        yield


@pytest.mark.parametrize("shared", [False, True])
def test_leaving_a_block_out_of_order_undoes_that_block_alone(shared):
    single = np.allow_float64(False)
    generator = suspended_in(single if shared else np.allow_float64(False))
    next(generator)
    with np.allow_float64(True):
        with single:
            generator.close()
            assert dtype_now() == "float32"
        assert dtype_now() == "float64"
    assert dtype_now() == "float64"


def test_a_block_that_ends_in_another_thread_leaves_that_threads_blocks():
    single = np.allow_float64(False)
    generator = suspended_in(single)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(next, generator).result()
    with single:
        generator.close()
        assert dtype_now() == "float32"


def test_a_block_on_an_exit_stack_can_outlast_a_later_one():
    with contextlib.ExitStack() as stack:
        with np.allow_float64(True):
            stack.enter_context(np.allow_float64(False))
        assert dtype_now() == "float32"
    assert dtype_now() == "float64"


def test_a_decorated_generator_has_its_scope_only_while_it_runs():
    ended = []

    @np.allow_float64(False)
    def steps():
        try:
            sent = yield dtype_now()
            with np.allow_float64(True):
                yield sent, dtype_now()
                yield dtype_now()
            yield dtype_now()
        finally:
            ended.append(dtype_now())

    assert inspect.isgeneratorfunction(steps)
    run = steps()
    assert (next(run), dtype_now()) == ("float32", "float64")
    assert run.send(7) == (7, "float64")
    assert [next(run), next(run)] == ["float64", "float32"]
    run.close()
    assert ended == ["float32"]


def test_decorated_coroutines_and_async_generators():
    @np.allow_float64(False)
    async def one():
        await asyncio.sleep(0)
        return dtype_now()

    @np.allow_float64(False)
    async def several():
        for _ in range(2):
            await asyncio.sleep(0)
            yield dtype_now()

    async def main():
        return await one(), [(inner, dtype_now()) async for inner in several()]

    assert inspect.iscoroutinefunction(one) and inspect.isasyncgenfunction(several)
    assert asyncio.run(main()) == ("float32", [("float32", "float64")] * 2)


def test_decorating_methods_and_refusing_classes():
    class Model:
        @np.allow_float64(False)
        def method(self):
            return dtype_now()

        @np.allow_float64(False)
        @staticmethod
        def static():
            return dtype_now()

    assert Model().method() == Model().static() == "float32"
    with pytest.raises(TypeError, match="decorates functions"):
        np.allow_float64(False)(Model)


def test_threads_and_tasks_in_opposite_scopes_keep_their_own():
    scopes = {flag: np.allow_float64(flag) for flag in (True, False)}
    start = threading.Barrier(6)

    async def task(flag):
        seen = set()
        for _ in range(200):
            with scopes[flag]:
                await asyncio.sleep(0)
                seen |= {np.sqrt([2]).dtype.name, np.result_type(float).name, dtype_now()}
        return seen

    async def tasks():
        return await asyncio.gather(*(task(flag) for flag in [True, False] * 3))

    def thread(flag):
        start.wait()
        with scopes[flag]:
            return asyncio.run(tasks()), dtype_now()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            results = list(pool.map(thread, [True, False] * 3))
    finally:
        sys.setswitchinterval(interval)
    each = [{"float64"}, {"float32"}] * 3
    assert results == [(each, "float64"), (each, "float32")] * 3


def test_bind_policy_carries_the_policy_through_a_pool_and_a_pickle():
    with np.allow_float64(False):
        bound = np.bind_policy(dtype_now)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(bound).result() == "float32"
    assert pickle.loads(pickle.dumps(bound))() == "float32"
    assert bound.__name__ == "dtype_now"
    with pytest.raises(TypeError, match="needs a callable"):
        np.bind_policy(3)


@pytest.mark.parametrize(
    ("text", "printed"), [("0", "False"), (" Off ", "False"), ("YES", "True"), ("", "True")]
)
def test_the_environment_gives_the_first_value(text, printed):
    code = "import npcompat; print(npcompat.is_allow_float64())"
    assert python(code, NPCOMPAT_ALLOW_FLOAT64=text).stdout.strip() == printed


def test_a_bad_environment_value_is_an_error_at_import():
    message = python("import npcompat", NPCOMPAT_ALLOW_FLOAT64="32").stderr.splitlines()[-1]
    assert "NPCOMPAT_ALLOW_FLOAT64" in message and "'32'" in message


def test_ordinary_use_loads_no_optional_library():
    code = """
import sys, npcompat as np
np.set_allow_float64(False)
np.linalg.solve(np.eye(3), np.fft.fft(np.ones(3))), np.finfo(float), np.result_type("f4", int)
print(*{"scipy", "ml_dtypes", "array_api_compat", "numpy.ma", "numpy.random"} & set(sys.modules))
"""
    result = python(code)
    assert (result.stdout.strip(), result.stderr) == ("", "")


@pytest.mark.parametrize(
    ("imports", "name"),
    [("import numpy", "float64"), ("import npcompat", "float32"), ("", "float32")],
)
def test_what_a_generator_draws_does_not_depend_on_the_callers_folder(off, imports, name):
    for file in ("project/solver.py", "lib/site-packages/solver.py"):
        module = {"__name__": "solver"}
        exec(compile(f"{imports}\ndraw = lambda rng: rng.normal(size=1)", file, "exec"), module)
        assert module["draw"](np.random.default_rng(0)).dtype == name


def test_a_generator_follows_the_policy_in_the_module_that_made_it(off):
    module = {"__name__": "solver"}
    source = """import numpy
def draw():
    import npcompat
    return npcompat.random.default_rng().random(1), npcompat.random.RandomState().rand(1)"""
    exec(source, module)
    assert [x.dtype for x in module["draw"]()] == ["float32"] * 2
