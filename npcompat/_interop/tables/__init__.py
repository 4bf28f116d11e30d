"""The supported frameworks. Each module has one's dtypes, and how its arrays come and go."""

import contextlib
import re

from npcompat._interop.tables.array_api_strict import ARRAY_API_STRICT
from npcompat._interop.tables.jax import JAX
from npcompat._interop.tables.mlx import MLX
from npcompat._interop.tables.onnx import ONNX
from npcompat._interop.tables.paddle import PADDLE
from npcompat._interop.tables.pyarrow import PYARROW
from npcompat._interop.tables.safetensors import SAFETENSORS
from npcompat._interop.tables.tensorflow import TENSORFLOW
from npcompat._interop.tables.tensorrt import TENSORRT
from npcompat._interop.tables.torch import TORCH

SUPPORTED = (
    *(TORCH, TENSORFLOW, JAX, PADDLE, TENSORRT),
    *(ONNX, SAFETENSORS, MLX, PYARROW, ARRAY_API_STRICT),
)


def frameworks() -> dict[str, str]:
    """Return the version of each supported framework that is installed, importing none.

    Returns
    -------
    dict
        From the name that `to_framework_dtype` takes to the installed version.

    Examples
    --------
    >>> import npcompat as np
    >>> "array_api_strict" in np.frameworks()
    True
    """
    from importlib import metadata  # Slow to import, and needed nowhere else.

    installed = []
    for distribution in metadata.distributions():
        # An interrupted uninstall leaves no metadata, which is an error from Python 3.15.
        with contextlib.suppress(FileNotFoundError):
            found = distribution.metadata
            if found and "Name" in found and "Version" in found:
                installed.append((re.sub(r"[-_.]+", "_", found["Name"]).lower(), found["Version"]))
    versions: dict[str, str] = {}
    for framework in SUPPORTED:
        for name, version in installed:
            if re.fullmatch(framework.distribution, name):
                versions.setdefault(framework.name, version)
    return versions
