"""Runs a script with fixed seeds, and saves what its figures hold: FILE SCRIPT [ARGS...]."""

import os
import pickle
import random
import runpy
import sys

import numpy

DATA = ("get_xydata", "get_array", "get_offsets", "get_height")


def main(file: str, script: str, *arguments: str) -> None:
    found = []

    def note(figure: object) -> None:
        for axes in figure.axes:
            for artist in (*axes.lines, *axes.images, *axes.collections, *axes.patches):
                values = (getattr(artist, name)() for name in DATA if hasattr(artist, name))
                arrays = [numpy.ma.filled(x, 0) for x in values if x is not None]
                for array in arrays:
                    found.extend(array.T if array.shape[1:] == (2,) else [array])

    with open(script, "rb") as source:
        plots = b"plt" in (text := source.read()) or b"pylab" in text
    if plots:
        from matplotlib.figure import Figure

        figures, clear = [], Figure.clear
        Figure.clear = lambda self, *args: (note(self), figures.append(self), clear(self, *args))
    random.seed(0)
    numpy.random.seed(0)
    sys.argv[:], sys.path[0] = [script, *arguments], os.path.dirname(os.path.abspath(script))
    runpy.run_path(script, run_name="__main__")
    for figure in dict.fromkeys(figures) if plots else ():
        note(figure)
    with open(file, "wb") as output:
        pickle.dump(found, output)


if __name__ == "__main__":
    main(*sys.argv[1:])
