# XGB-BIF: genes ranked by XGBoost's gain, for expression as counts, intensities or logs.

pipeline:
  - drop_missing: {max: 0.2}
  - log                         # only if the values are not logs already
  - variance_filter: {drop: 0.1}
  - combat                      # only if the dataset names a batch
  - impute: {method: median}
  - select: {method: xgboost, keep: 500}
  - standardize

# A list is tuned in the inner folds; a single value is fixed.
models:
  logistic_l1: {type: logistic, l1_ratio: 1, class_weight: balanced}
  logistic_l2: {type: logistic, class_weight: balanced}
  svm: {class_weight: balanced}
  random_forest: {class_weight: balanced}
  baseline: {}

ablations:
  full: {}                      # xgboost's top 500
  no_selection: {drop: [select]}
  xgboost: {each: {select.keep: [10, 50, 100, 1000]}}
  lasso: {set: {select.method: lasso}}
  rfe_forest: {set: {select.method: rfe_forest}}
  rfe_svm: {set: {select.method: rfe_svm}}
  variance: {set: {select.method: variance, select.threshold: 0.05, select.keep: 1.0}}
  forest: {set: {select.method: forest}}
  mutual_info: {set: {select.method: mutual_info}}

validation:
  - {scheme: kfold, folds: 5}
  # - {scheme: external, train: FIRST_DATASET, test: [SECOND_DATASET]}

seeds: [0]
tune_by: accuracy
