"""The science and its scheduling: steps, models, splits, metrics, the planner and the executor."""
