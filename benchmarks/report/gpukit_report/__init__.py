"""Pages, charts and comparisons from gpukit-bench's results."""
