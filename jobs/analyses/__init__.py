"""What follows a sweep: audits, explanations, pathways, survival and saved models."""
