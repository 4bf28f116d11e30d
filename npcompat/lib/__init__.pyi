# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

# On both sides of the star: mypy keeps a name's first binding, pyright its last.
from npcompat.lib import (
    array_utils as array_utils, format as format, introspect as introspect, mixins as mixins,
    npyio as npyio, recfunctions as recfunctions, scimath as scimath,
    stride_tricks as stride_tricks, user_array as user_array
)
from numpy.lib import *
from npcompat.lib import (
    array_utils as array_utils, format as format, introspect as introspect, mixins as mixins,
    npyio as npyio, recfunctions as recfunctions, scimath as scimath,
    stride_tricks as stride_tricks, user_array as user_array
)
from numpy.lib import (
    Arrayterator as Arrayterator, NumpyVersion as NumpyVersion, add_docstring as add_docstring,
    add_newdoc as add_newdoc, test as test, tracemalloc_domain as tracemalloc_domain
)
