"""The steps that scikit-learn lacks, as plain transformers for the peers."""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin


class HalfMinCLR(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        shares = X / X.sum(axis=1, keepdims=True)
        self.seen_ = (shares > 0).any(axis=0)
        self.fill_ = np.where(shares > 0, shares, np.inf).min(axis=0)[self.seen_] / 2
        return self

    def transform(self, X):
        shares = (X / X.sum(axis=1, keepdims=True))[:, self.seen_]
        logs = np.log(np.where(shares > 0, shares, self.fill_))
        return logs - logs.mean(axis=1, keepdims=True)


class DropCorrelated(TransformerMixin, BaseEstimator):
    def __init__(self, threshold=0.7):
        self.threshold = threshold

    def fit(self, X, y=None):
        close = np.abs(np.corrcoef(X.T)) > self.threshold
        self.kept_ = []
        for column in np.argsort(-X.var(axis=0)):
            if not close[column, self.kept_].any():
                self.kept_.append(column)
        return self

    def transform(self, X):
        return X[:, self.kept_]
