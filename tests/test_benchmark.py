import os
import subprocess
import sys

import pytest


@pytest.mark.once
def test_the_benchmark_prints_a_table_and_nothing_else(checkout):
    command = [sys.executable, "scripts/benchmark.py", "--only", "bake", "engine", "--repeats", "1"]
    # Passed in full, so that the child misses what an imported `bpy` has exported, and does not announce it.
    done = subprocess.run(command, cwd=checkout, env=os.environ, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert [line.count("|") for line in done.stdout.splitlines()] == [0, 0, 6, 6, 6, 6]
