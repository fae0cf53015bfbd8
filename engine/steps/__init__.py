"""Preprocessing steps. Each also works in a scikit-learn `Pipeline`."""

from .base import Step
from .clr import CLR
from .correlation_filter import CorrelationFilter
from .prevalence_filter import PrevalenceFilter
from .rfe_forest import RFEForest
from .select import Select
from .standardize import Standardize
from .zeros import Zeros

STEPS: dict[str, type[Step]] = {
    step.name: step for step in (Zeros, CLR, PrevalenceFilter, CorrelationFilter, Standardize)
}
SELECT_METHODS: dict[str, type[Select]] = {step.method: step for step in (RFEForest,)}
