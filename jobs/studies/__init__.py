"""From a dataset and its sample table to a study: labels, groups, batches and covariates."""
