"""The contract of a step, and the adapter that makes each one a scikit-learn transformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ..data import Data, Samples
from ..facts import Facts, gather_facts
from ..parts import Part, State


@dataclass(eq=False, repr=False)
class Step(TransformerMixin, BaseEstimator, Part):
    """`learn` sees training rows only. `apply` treats each row alone and leaves its input as is.

    In a state, "counts" holds numbers to report, and "scores" one for each input feature to save.
    """

    # Whether it changes only test rows. It is then left out of the inner splits.
    test_only: ClassVar[bool] = False
    reads_labels: ClassVar[bool] = False

    @property
    def chooses(self) -> bool:
        """Whether the inner splits choose one of its parameters."""
        return False

    @property
    def saves_state(self) -> bool:
        """A state that is not made of small arrays is learned again when it is needed."""
        return True

    @property
    def reads(self) -> tuple[str, ...]:
        """The annotations that it needs, besides the training rows' label and group."""
        return ()

    def idle(self, facts: Facts) -> str | None:
        """Say why it would change nothing, if so. It is then left out."""
        return None

    def notes(self, facts: Facts) -> list[str]:
        """Say what the user should know of its effect on this input."""
        return []

    def learn(self, data: Samples, seed: int) -> State:
        return {}

    @classmethod
    def learn_path(cls, steps: Sequence[Any], data: Samples, seed: int) -> list[State]:
        return [step.learn(data, seed) for step in steps]

    def adapt(self, state: State, test: Samples) -> State:
        """Add what must be estimated from the whole, unlabelled test set. Report it in `counts`."""
        return state

    def apply(self, state: State, data: Data) -> Data:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        return self._fit(self._as_data(X, reset=True), y)

    def transform(self, X: Any) -> np.ndarray:
        return self._transform(self._as_data(X, reset=False))

    def _fit(self, data: Data, y: Any) -> Self:
        if y is not None:
            data.annotations["label"] = np.unique(y, return_inverse=True)[1]
        self.state_ = self.build(self.parameters()).learn(data, seed=0)
        self.features_out_ = self.apply(self.state_, data.take_rows(slice(1))).features
        self.features_in_ = data.features
        return self

    def _transform(self, data: Data) -> np.ndarray:
        check_is_fitted(self)
        return self.apply(self.adapt(self.state_, data), data).values

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        if input_features is None:
            return self.features_out_
        renamed = dict(zip(self.features_in_, input_features, strict=True))
        return np.array([renamed.get(name, name) for name in self.features_out_], object)

    def _as_data(self, X: Any, reset: bool) -> Data:
        options: dict[str, Any] = {"dtype": [float, np.float32], "ensure_all_finite": "allow-nan"}
        values: Any = validate_data(self, X, reset=reset, **options)
        unnamed = [f"x{column}" for column in range(values.shape[1])]
        features = np.array(getattr(self, "feature_names_in_", unnamed), object)
        self.check(gather_facts([(np.arange(len(values)).astype(object), values)], features))
        return Data(values, features)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.accepts_missing
        return tags


@dataclass(eq=False, repr=False)
class Filter(Step):
    """A step that keeps the features in its state's `columns`."""

    def apply(self, state: State, data: Data) -> Data:
        return data.take_columns(state["columns"])


def best_first(scores: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Order by descending score. Scores equal to nine digits tie, and ties go by name."""
    mantissa, exponent = np.frexp(scores.astype(float))
    rounded = np.ldexp(mantissa.round(9), exponent)
    by_name = np.argsort(features, kind="stable")
    return by_name[np.argsort(-rounded[by_name], kind="stable")]
