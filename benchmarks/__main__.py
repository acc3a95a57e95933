"""What `make bench` runs: trees, binning and reading beside their peers, each in a process of its own."""

import subprocess
import sys

for name in sys.argv[1:] or ("trees", "binning", "reading"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
    print()
