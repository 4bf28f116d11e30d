"""Heat spreading through a plate: the same program in float64 and in float32."""

import time

import npcompat as np


def mean_square_temperature(side: int = 1000, steps: int = 100):
    x = np.linspace(-1, 1, side)
    plate = np.exp(-20 * np.add.outer(x**2, x**2))
    for _ in range(steps):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] += 0.2 * (around - 4 * plate[1:-1, 1:-1])
    return np.mean(plate**2), plate


if __name__ == "__main__":
    for allowed in (True, False):
        np.set_allow_float64(allowed)
        start = time.perf_counter()
        answer, plate = mean_square_temperature()
        seconds = time.perf_counter() - start
        print(
            f"{plate.dtype}: {answer:.7f} in {seconds:.2f} s, {plate.nbytes / 1e6:.0f} MB an array"
        )
