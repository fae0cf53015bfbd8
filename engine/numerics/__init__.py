"""The mathematics behind steps and models. Compiled loops are in `kernels`."""
