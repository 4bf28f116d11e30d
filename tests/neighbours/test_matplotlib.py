import numpy
import pytest

import npcompat as np
from tests.optional import require

Figure = require("matplotlib.figure").Figure
Canvas = require("matplotlib.backends.backend_agg").FigureCanvasAgg


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "code",
    [
        "axes.plot(x, np.sin(x))",
        "axes.plot(x, np.ma.masked_greater(np.sin(x), 0.5))",
        "axes.hist(np.random.default_rng(0).normal(size=500), bins=np.arange(-4, 4, 0.5))",
        "axes.imshow(np.outer(np.sin(x), np.cos(x)))",
        "axes.contourf(*np.meshgrid(x, x), np.outer(np.sin(x), np.cos(x)))",
        "axes.plot(x, x), axes.set_yscale('function', functions=(np.arcsinh, np.sinh))",
    ],
)
def test_the_picture_is_numpys(code, allowed):
    def pixels(module):
        canvas = Canvas(Figure((3, 2)))
        eval(code, {"np": module, "axes": canvas.figure.subplots(), "x": module.linspace(1, 7, 40)})
        canvas.draw()
        return numpy.array(canvas.buffer_rgba(), int)

    ours, theirs = pixels(np), pixels(numpy)
    assert len(numpy.unique(ours)) > 10
    assert (abs(ours - theirs) > 8).mean() <= (0 if allowed else 1e-3)
