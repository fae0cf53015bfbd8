"""Classifiers. All give probabilities."""

from .adaboost import AdaBoost
from .base import Model
from .baseline import Baseline
from .ensemble import Ensemble
from .gbm import GBM
from .knn import KNN
from .logistic import Logistic
from .mlp import MLP
from .random_forest import RandomForest
from .svm import SVM
from .xgboost import XGBoost

MODELS: dict[str, type[Model]] = {
    model.name: model
    for model in (AdaBoost, Baseline, Ensemble, GBM, KNN, Logistic, MLP, RandomForest, SVM, XGBoost)
}
