# MICRO-AI: attention-weighted elimination and a calibrated ensemble, for microarrays.

pipeline:
  - log                         # only if the values are not logs already
  - quantile
  - combat                      # only if the dataset names a batch
  - impute: {method: knn, k: 10}
  - mad_filter: {keep: 0.4}
  - attention: {keep: 1000}
  - select: {method: rfe_forest, keep: auto, step: 0.1}
  - standardize

models:
  ensemble: {members: [gbm, random_forest, svm]}     # the paper also tries xgboost and adaboost

# The nine rows of the paper's Table 8.
ablations:
  full: {}
  no_attention: {drop: [attention]}
  no_combat: {drop: [combat]}
  no_rfecv: {drop: [select]}
  no_calibration: {set: {ensemble.calibrate: false}}
  gbm_only: {set: {ensemble.members: [gbm], ensemble.calibrate: false}}
  forest_only: {set: {ensemble.members: [random_forest], ensemble.calibrate: false}}
  svm_only: {set: {ensemble.members: [svm], ensemble.calibrate: false}}
  equal_weights: {set: {ensemble.weights: equal}}

validation:
  - {scheme: kfold, folds: 5, inner_folds: 3}

seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
tune_by: accuracy
