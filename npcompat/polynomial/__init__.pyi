# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

# On both sides of the star: mypy keeps a name's first binding, pyright its last.
from npcompat.polynomial import (
    chebyshev as chebyshev, hermite as hermite, hermite_e as hermite_e, laguerre as laguerre,
    legendre as legendre, polynomial as polynomial, polyutils as polyutils
)
from numpy.polynomial import *
from npcompat.polynomial import (
    chebyshev as chebyshev, hermite as hermite, hermite_e as hermite_e, laguerre as laguerre,
    legendre as legendre, polynomial as polynomial, polyutils as polyutils
)
from numpy.polynomial import (
    Chebyshev as Chebyshev, Hermite as Hermite, HermiteE as HermiteE, Laguerre as Laguerre,
    Legendre as Legendre, Polynomial as Polynomial,
    set_default_printstyle as set_default_printstyle, test as test
)
