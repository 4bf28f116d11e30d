from tests.instrument.programs import output, python, write

SESSION = """
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

shell = InteractiveShell.instance(config=Config(HistoryManager={{"enabled": False}}))
for cell in {cells!r}:
    shell.run_cell(cell, store_history=True).raise_error()
"""
SHOW = "print((np.arange(2) / 2).dtype)"


def printed(folder, *cells):
    return output(python(folder, "-c", SESSION.format(cells=cells), IPYTHONDIR=str(folder)))


def test_cells_follow_the_policy_while_the_extension_is_loaded(tmp_path):
    write(tmp_path, {"own.py": f"import numpy as np\n{SHOW}"})
    words = printed(
        tmp_path,
        "import numpy as np",
        "%load_ext npcompat",
        SHOW,
        "np.set_allow_float64(False)",
        SHOW,
        "import own",
        f"%%time\n{SHOW}",
        f"%timeit -q -n1 -r1 {SHOW}",
        f"import asyncio\nawait asyncio.sleep(0)\n{SHOW}",
        "%reload_ext npcompat",
        f"%reset -f\nimport numpy as np\n{SHOW}",
        "%unload_ext npcompat",
        SHOW,
    )
    dtypes = [word for word in words if word.startswith("float")]
    assert dtypes == ["float64", *["float32"] * 6, "float64"]


def test_the_rest_of_the_loading_cell_is_instrumented(tmp_path):
    cell = f"%load_ext npcompat\nimport numpy as np\nnp.set_allow_float64(False)\n{SHOW}"
    assert printed(tmp_path, cell) == ["float32"]


def test_cells_display_their_values_and_keep_no_hidden_names(tmp_path):
    words = printed(
        tmp_path,
        "%load_ext npcompat",
        "abs = lambda x: 'mine'\nd = {0: 1}\nfor i in range(2):\n    d[i * 0] += d[0] * d[0]",
        "abs(d[0]), d[0] + 1",
        "[name for name in dir() if 'npcompat' in name]",
    )
    assert " ".join(words) == "Out[3]: ('mine', 7) Out[4]: []"


def test_run_prun_marks_and_kept_code(tmp_path):
    library = f"import numpy as np\ndef kept():\n    {SHOW}\ndef other():\n    {SHOW}\n"
    write(tmp_path, {"script.py": f"import numpy as np\n{SHOW}", "own.py": library})
    words = printed(
        tmp_path,
        "%load_ext npcompat\nimport numpy as np\nnp.set_allow_float64(False)",
        "%run script.py",
        "print(np.zeros(1).dtype)",
        f"%prun -q {SHOW}",
        "%run -p -l 0 script.py",
        f"{SHOW}\n{SHOW}  # npcompat: float64",
        f"%timeit -q -n1 -r1 {SHOW}  # npcompat: float64",
        "%npcompat --keep-float64 own:kept\nimport own\nown.kept()\nown.other()",
    )
    dtypes = [word for word in words if word.startswith("float")]
    assert dtypes == [*["float32"] * 5, *["float64"] * 3, "float32"]
