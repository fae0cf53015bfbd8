"""The attention module and its training.

    h = sigmoid(W_e s + b_e)    e = w . tanh(W_h h + b_h)    a = softmax(e) over genes

s holds a gene's statistics. The scores a gate the inputs of a nearest-centroid classifier, whose
cross-entropy on the training rows is the loss.
"""

from math import prod

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

DECAY = 0.01
MAX_STEPS = 20


class Network:
    """`statistics` is (genes, 5) and `values` (samples, genes), both z-scored."""

    def __init__(
        self, statistics: np.ndarray, values: np.ndarray, labels: np.ndarray, dimensions: int
    ) -> None:
        self.statistics, self.values = statistics, values
        self.truth = np.eye(labels.max() + 1, dtype=values.dtype)[labels]
        self.centroids = values.T @ (self.truth / self.truth.sum(axis=0))  # (genes, classes)
        self.log_prior = np.log(self.truth.mean(axis=0))
        d = dimensions
        # W_e, b_e, W_h, b_h, w, and the log of the classifier's sharpness
        self.shapes = [(statistics.shape[1], d), (d,), (d, d), (d,), (d,), ()]

    def start(self, seed: int) -> np.ndarray:
        """Every gene starts with the same score, since w is 0."""
        rng = np.random.default_rng(seed)
        parts = [
            rng.normal(0, s[0] ** -0.5, s) if len(s) == 2 else np.zeros(s) for s in self.shapes
        ]
        return np.concatenate([part.ravel() for part in parts])

    def _unpack(self, flat: np.ndarray) -> list[np.ndarray]:
        parts = np.split(flat.astype(self.values.dtype), np.cumsum([*map(prod, self.shapes)])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def forward(self, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give h, the hidden layer and e."""
        embed, embed_bias, mix, mix_bias, output, _ = self._unpack(flat)
        embedding = 0.5 + 0.5 * np.tanh(0.5 * (self.statistics @ embed + embed_bias))  # sigmoid
        hidden = np.tanh(embedding @ mix + mix_bias)
        return embedding, hidden, hidden @ output

    def loss_and_gradient(self, flat: np.ndarray, start: np.ndarray) -> tuple[float, np.ndarray]:
        _, _, mix, _, output, log_sharpness = self._unpack(flat)
        embedding, hidden, logits = self.forward(flat)
        gates, sharpness, centroids = softmax(logits), np.exp(log_sharpness), self.centroids
        gated = gates[:, None] * centroids
        evidence = sharpness * (self.values @ gated - (gated * centroids).sum(axis=0) / 2)
        log_p = log_softmax(evidence + self.log_prior, axis=1)

        d_evidence = (np.exp(log_p) - self.truth) / len(log_p)
        d_gated = self.values.T @ d_evidence - centroids * d_evidence.sum(axis=0) / 2
        d_gates = sharpness * (d_gated * centroids).sum(axis=1)
        d_logits = gates * (d_gates - gates @ d_gates)
        d_mixed = (1 - hidden * hidden) * d_logits[:, None] * output
        d_embedded = (d_mixed @ mix.T) * embedding * (1 - embedding)
        gradients = [self.statistics.T @ d_embedded, d_embedded.sum(axis=0)]
        gradients += [embedding.T @ d_mixed, d_mixed.sum(axis=0)]
        gradients += [d_logits @ hidden, (d_evidence * evidence).sum()]

        # Without a pull back to the start, the scores would collapse onto a handful of genes.
        moved = flat - start
        loss = -(self.truth * log_p).sum(dtype=float) / len(log_p) + DECAY * (moved @ moved) / 2
        return float(loss), np.concatenate([np.ravel(g) for g in gradients]) + DECAY * moved


def train_attention(
    statistics: np.ndarray, values: np.ndarray, labels: np.ndarray, dimensions: int, seed: int
) -> np.ndarray:
    """Give e for each gene."""
    network = Network(statistics, values, labels, dimensions)
    start = network.start(seed)
    options = {"maxiter": MAX_STEPS, "maxfun": 2 * MAX_STEPS}
    best = minimize(network.loss_and_gradient, start, (start,), "L-BFGS-B", True, options=options)
    return network.forward(best.x)[2]
