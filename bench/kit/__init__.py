"""The kit's primitives beside CUB's, on an NVIDIA GPU."""
