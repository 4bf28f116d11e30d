import sys

import pytest

from npcompat import frameworks, to_numpy_dtype
from npcompat._interop.tables import SUPPORTED
from tools import generate_dtype_table


@pytest.mark.parametrize("framework", SUPPORTED, ids=lambda framework: framework.name)
def test_every_name_is_read_without_the_framework(framework):
    for numpy_name, own in framework.names.items():
        for spelling in own, numpy_name:
            assert str(to_numpy_dtype(f"{framework.name}.{spelling}")) == numpy_name


def test_frameworks_are_found_under_any_distribution_name(tmp_path, monkeypatch):
    names = ["tensorflow-cpu", "paddlepaddle_gpu", "tensorrt_lean_cu12_bindings"]
    lookalikes = ["torchvision", "jaxlib", "onnxruntime", "tensorflow-datasets"]
    for version, name in enumerate(names + lookalikes):
        folder = tmp_path / f"{name.replace('-', '_')}-{version}.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    (tmp_path / "torch-9.dist-info").mkdir()  # What an interrupted uninstall leaves.
    monkeypatch.setattr(sys, "path", [str(tmp_path), *filter(_is_standard_library, sys.path)])
    assert frameworks() == {"tensorflow": "0", "paddle": "1", "tensorrt": "2"}


def _is_standard_library(folder):
    return folder.startswith(sys.base_prefix) and "-packages" not in folder


def test_the_table_in_the_docs_is_current():
    page = generate_dtype_table.PAGE.read_text(encoding="utf-8")
    assert f"\n\n{generate_dtype_table.table()}\n" in page, "run tools/generate_dtype_table.py"
