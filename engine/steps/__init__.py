"""Preprocessing steps. Each also works in a scikit-learn `Pipeline`."""

from .attention import Attention
from .base import Step
from .clr import CLR
from .combat import ComBat
from .correlation_filter import CorrelationFilter
from .drop_missing import DropMissing
from .impute import Impute
from .log import Log
from .mad_filter import MADFilter
from .pca import PCA
from .prevalence_filter import PrevalenceFilter
from .quantile import Quantile
from .selection.anova import Anova
from .selection.base import Select
from .selection.forest import ForestImportance
from .selection.lasso import Lasso
from .selection.mutual_info import MutualInfo
from .selection.rfe_forest import RFEForest
from .selection.rfe_svm import RFESVM
from .selection.variance import Variance
from .selection.xgboost import XGBoostGain
from .standardize import Standardize
from .variance_filter import VarianceFilter
from .zeros import Zeros

STEPS: dict[str, type[Step]] = {
    step.name: step
    for step in (
        Attention,
        CLR,
        ComBat,
        CorrelationFilter,
        DropMissing,
        Impute,
        Log,
        MADFilter,
        PCA,
        PrevalenceFilter,
        Quantile,
        Standardize,
        VarianceFilter,
        Zeros,
    )
}
SELECT_METHODS: dict[str, type[Select]] = {
    step.method: step
    for step in (
        Anova,
        ForestImportance,
        Lasso,
        MutualInfo,
        RFEForest,
        RFESVM,
        Variance,
        XGBoostGain,
    )
}
