# MicroAIbiome: cancer type from microbial abundances (counts, percentages or fractions).

pipeline:
  # - prevalence_filter: {min: 0.1}     # drop features seen in under 10% of samples
  - zeros
  - clr
  - correlation_filter: {threshold: 0.7}
  - standardize
  - select: {method: rfe_forest, keep: 0.6}     # keep: 0.6 is a share, 60 a count

# A list is tuned in the inner folds; a single value is fixed.
models:
  random_forest: {n_estimators: [100, 200, 300], max_depth: [10, 20, null]}
  svm: {C: [0.1, 1, 10, 100], gamma: [scale, 0.01, 0.001]}
  xgboost: {n_estimators: [50, 100, 200], max_depth: [3, 5, 7], learning_rate: 0.1, max_bin: 64}
  logistic: {C: [0.01, 0.1, 1, 10]}
  knn: {n_neighbors: [3, 5, 7, 11, 15]}
  baseline: {}

# The seven rows of the paper's Table 5. The others are compared with full.
ablations:
  full: {}
  raw: {drop: [zeros, clr, correlation_filter, select]}
  no_clr: {drop: [zeros, clr]}
  no_correlation_filter: {drop: [correlation_filter]}
  no_selection: {drop: [select]}
  keep: {each: {select.keep: [0.4, 0.8]}}

zero_schemes: [half_min, pseudocount, multiplicative]

validation:
  - {scheme: kfold, folds: 5, inner_folds: 5}
  # - {scheme: holdout, test_size: 0.2, inner_folds: 5}     # the paper's 80/20 split

seeds: [0]
tune_by: accuracy
