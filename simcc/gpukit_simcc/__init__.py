"""Builds unchanged CUDA source for gpukit's simulator, with the checks on."""
