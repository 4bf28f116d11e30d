import json
import re
import struct

import pytest

import npcompat
from tests.frameworks.checks import (
    check_refused,
    check_round_trip,
    each_dtype,
    expected_bytes,
    sample,
)
from tests.optional import require

safetensors = require("safetensors")
torch = require("torch")
safetensors_torch = require("safetensors.torch")


def _file(name, count, size):
    header = json.dumps({"x": {"dtype": name, "shape": [count], "data_offsets": [0, size]}})
    return struct.pack("<Q", len(header)) + header.encode() + bytes(size)


@each_dtype("safetensors")
def test_bytes(dtype, tmp_path):
    name = check_round_trip(dtype, "safetensors", source="safetensors")
    tensor = torch.tensor(sample(dtype), dtype=npcompat.to_framework_dtype(dtype, "torch"))
    path = tmp_path / "x.safetensors"
    safetensors_torch.save_file({"x": tensor}, path)
    [(_, stored)] = safetensors.deserialize(path.read_bytes())
    assert (stored["dtype"], stored["data"]) == (name, expected_bytes(dtype))
    with safetensors.safe_open(path, "pt") as file:
        assert npcompat.to_numpy_dtype(file.get_slice("x")) == dtype


def test_every_name_has_the_size_that_the_reader_demands():
    with pytest.raises(safetensors.SafetensorError) as refusal:
        safetensors.deserialize(_file("?", 1, 1))
    names = re.findall(r"`(\w+)`", str(refusal.value))
    assert "BF16" in names
    for name in names:
        size = npcompat.nbytes([8], name, source="safetensors")
        assert safetensors.deserialize(_file(name, 8, size))[0][1]["dtype"] == name
        if size < 8:
            check_refused(name, "safetensors", source="safetensors")
        else:
            assert npcompat.to_numpy_dtype(name, source="safetensors").itemsize == size // 8
