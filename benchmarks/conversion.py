"""Conversion of dtypes and of arrays, against the routes that the frameworks ship.

Needs the frameworks in tests/frameworks/requirements.txt, and for dtypes `polygraphy`.
"""

import argparse
import importlib
import sys

import numpy

import npcompat
from benchmarks import sharing
from benchmarks.timing import Contender, duration, print_table, race

# Each row: the job, our statement, the peer, its statement, and the least speed-up aimed at.
ROWS = [
    ("TensorFlow dtype", "to_numpy(tf_dtype)", "TensorFlow's cache", "tf_cached(tf_dtype)", 2),
    ("TensorRT dtype", "nptype(trt_dtype)", "`trt.nptype`", "trt_nptype(trt_dtype)", 2),
    (
        "TensorRT dtype, a new object each time",
        "nptype(TrtType(0))",
        "`trt.nptype`",
        "trt_nptype(TrtType(0))",
        2,
    ),
    (
        "torch dtype",
        "to_numpy(torch_dtype)",
        "Polygraphy",
        "Polygraphy.from_dtype(torch_dtype).numpy()",
        2,
    ),
    (
        "torch tensor",
        "to_numpy(tensor)",
        "Polygraphy",
        "Polygraphy.from_dtype(tensor.dtype).numpy()",
        2,
    ),
    (
        "NumPy to torch",
        "to_framework(numpy_dtype, 'torch')",
        "Polygraphy",
        "Polygraphy.from_dtype(numpy_dtype).torch()",
        2,
    ),
    (
        "ONNX code to torch",
        "to_framework(1, 'torch', source='onnx')",
        "Polygraphy",
        "Polygraphy.from_dtype(1, 'onnx').torch()",
        2,
    ),
    ("`volume` of 4 dimensions", "volume(shape)", "`numpy.prod`", "prod(shape)", 5),
]


def _names() -> dict[str, object]:
    import torch
    from polygraphy.datatype import DataType
    from tensorflow.python.ops.numpy_ops import np_dtypes

    trt_dtype = npcompat.to_framework_dtype("float32", "tensorrt")
    trt = importlib.import_module(type(trt_dtype).__module__.partition(".")[0])
    return {
        "to_numpy": npcompat.to_numpy_dtype,
        "to_framework": npcompat.to_framework_dtype,
        "nptype": npcompat.nptype,
        "volume": npcompat.volume,
        "tf_cached": np_dtypes._get_cached_dtype,
        "trt_nptype": trt.nptype,
        "TrtType": trt.DataType,
        "Polygraphy": DataType,
        "prod": numpy.prod,
        "tf_dtype": npcompat.to_framework_dtype("float32", "tensorflow"),
        "trt_dtype": trt_dtype,
        "torch_dtype": torch.float32,
        "numpy_dtype": numpy.dtype("float32"),
        "tensor": torch.ones(3),
        "shape": (8, 3, 224, 224),
    }


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser("python -m benchmarks conversion", description=__doc__)
    parser.add_argument("--only", choices=["dtypes", "arrays"], help="time one of the two tables")
    only = parser.parse_args(argv).only
    try:
        missed = only != "arrays" and _report_dtypes()
        missed |= only != "dtypes" and sharing.report()
    except ModuleNotFoundError as error:
        print(
            f"{error}\nThis benchmark needs: "
            "pip install -r tests/frameworks/requirements.txt polygraphy",
            file=sys.stderr,
        )
        return 2
    return int(missed)


def _report_dtypes() -> bool:
    """Print the table, and return whether a target was missed."""
    names, rows, missed = _names(), [], False
    for job, ours, peer, theirs, target in ROWS:
        if eval(ours, names) != eval(theirs, names):
            raise AssertionError(f"{ours} and {theirs} disagree")
        best = race({"ours": Contender(ours, names), "peer": Contender(theirs, names)}, rounds=25)
        ratio = best["peer"] / best["ours"]
        missed |= ratio < target
        times = [duration(best["ours"]), peer, duration(best["peer"])]
        rows.append([job, *times, f"{ratio:.1f}x", f"{target}x"])
    print_table(["Job", "npcompat", "Peer", "Its time", "Speed-up", "Target"], rows)
    return missed
