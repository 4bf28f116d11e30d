"""Softmax regression on three clusters: an ordinary NumPy program."""

import numpy as np


def softmax(scores):
    powers = np.exp(scores)
    return powers / powers.sum(axis=1, keepdims=True)


def train(steps=20):
    rng = np.random.default_rng(0)
    labels = np.arange(3000) % 3
    points = rng.normal(size=(3, 40))[labels] * 3 + rng.normal(size=(3000, 40)) * 8
    targets = (labels[:, None] == np.arange(3)) * 1.0
    weights = np.zeros((40, 3))
    for _ in range(steps):
        error = softmax(points @ weights) - targets
        weights = weights - 0.5 * points.T @ error / len(points)
    return weights, np.mean(np.argmax(points @ weights, axis=1) == labels)


if __name__ == "__main__":
    print(f"accuracy {train()[1]:.0%}")
