"""A pipeline trained on all samples, for new ones."""
