"""Parts and their states as plain values and arrays, with no pickle."""

from pkgutil import resolve_name
from typing import Any

import numpy as np
import xgboost

from ...storage.errors import InputError, Unfinished
from ..models import MODELS, Model
from ..models.user_model import UserModel
from ..parts import Part, State
from ..steps import SELECT_METHODS, STEPS, Step
from ..steps.clinical import Clinical
from ..steps.floor_share import FloorShare
from ..steps.user_step import UserStep
from ..user_class import UserClass, require_trust

SAVED_STEPS = STEPS | SELECT_METHODS | {step.name: step for step in (Clinical, FloorShare)}
ESTIMATORS = ("estimator", "transformer")  # where a state holds a user's object


def encode_part(part: Part) -> dict[str, Any]:
    if isinstance(part, UserClass):
        return {"kind": "class", "settings": {"class": part.class_path} | part.arguments}
    return {"kind": part.stage, "settings": part.settings()}


def decode_step(saved: dict[str, Any]) -> Step:
    return (SAVED_STEPS | {"class": UserStep})[saved["kind"]].build(saved["settings"])


def decode_model(saved: dict[str, Any]) -> Model:
    return (MODELS | {"class": UserModel})[saved["kind"]].build(saved["settings"])


def encode_state(state: State) -> State:
    encoded = {name: _dump(state[name]) for name in ESTIMATORS if name in state}
    if "booster" in state:
        encoded["booster"] = np.frombuffer(state["booster"].save_raw("ubj"), np.uint8)
    return state | encoded


def decode_state(saved: State) -> State:
    decoded = {name: _load(saved[name].tobytes()) for name in ESTIMATORS if name in saved}
    if "booster" in saved:
        decoded["booster"] = xgboost.Booster(model_file=bytearray(saved["booster"]))
    return saved | decoded


def _dump(estimator: Any) -> np.ndarray:
    import skops.io

    try:
        return np.frombuffer(skops.io.dumps(estimator), np.uint8)
    except Exception as error:
        name = type(estimator).__name__
        raise Unfinished(f"{name} cannot be saved without pickle: {error}") from error


def _load(dumped: bytes) -> Any:
    import skops.io

    unusual = skops.io.get_untrusted_types(data=dumped)
    for name in unusual:
        require_trust(name)
        # A trusted module also holds what it imported, and scikit-learn's test helpers run code.
        found = resolve_name(name)
        require_trust(f"{found.__module__}.{found.__name__}")
        is_score = name.startswith("sklearn.feature_selection.")
        if name.startswith("sklearn.") and not (isinstance(found, type) or is_score):
            raise InputError(f"it refers to the function {name}, which no estimator needs.")
    return skops.io.loads(dumped, trusted=unusual)
