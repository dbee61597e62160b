"""Speed and memory, beside other tools. `python -m benchmarks --help` says how to run them."""
