"""Classifiers. All give probabilities."""

from .base import Model
from .baseline import Baseline
from .knn import KNN
from .logistic import Logistic
from .random_forest import RandomForest
from .svm import SVM
from .xgboost import XGBoost

MODELS: dict[str, type[Model]] = {
    model.name: model for model in (Baseline, KNN, Logistic, RandomForest, SVM, XGBoost)
}
