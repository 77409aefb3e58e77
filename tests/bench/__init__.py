"""The benchmarks of ./dev bench. docs/performance.md has their method and results."""
