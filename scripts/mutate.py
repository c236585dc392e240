"""Mutation-test the computing packages with mutmut: `python scripts/mutate.py [--sample N]`.

mutmut passes over decorated functions, which here would be every kernel and every measure. So it is
run on a copy, in mutants/, where each `@decorator` is spelt `name = decorator(name)`.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
COPY = ROOT / "mutants"
PACKAGES = ["geometry", "linear", "measures", "findings", "claims", "gate"]
TESTS = [
    *(f"properties/test_{name}.py" for name in ["hypercubes", "linear", "measures", "rings", "roll"]),
    *(f"tests/test_{name}.py" for name in ["geometry", "linear", "rings"]),
    *(f"tests/test_measure_{name}.py" for name in ["engine", "inputs", "rounding", "samples", "values"]),
    *("tests/findings", "tests/test_claims.py", "tests/test_claim_tables.py", "tests/audit/test_gate.py"),
]
SETTINGS = f"""
[tool.mutmut]
source_paths = ["src"]
only_mutate = {json.dumps([f"src/shadowcheck/{package}/*" for package in PACKAGES])}
also_copy = ["conftest.py", "properties"]
pytest_add_cli_args_test_selection = {json.dumps(TESTS)}
pytest_add_cli_args = ["-m", "not slow and not compiled", "--hypothesis-profile=mutation", "--tb=no"]
timeout_multiplier = 5.0
"""


class Undecorate(ast.NodeTransformer):
    def visit_FunctionDef(self, node):
        decorators, node.decorator_list = node.decorator_list, []
        calls = [f"{node.name} = {ast.unparse(decorator)}({node.name})" for decorator in decorators[::-1]]
        return [node, *ast.parse("\n".join(calls)).body]


def copy_project():
    shutil.rmtree(COPY, ignore_errors=True)
    for folder in ["src", "tests", "properties"]:
        shutil.copytree(ROOT / folder, COPY / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "conftest.py", COPY)
    (COPY / "pyproject.toml").write_text((ROOT / "pyproject.toml").read_text() + SETTINGS)
    for package in PACKAGES:
        for path in (COPY / "src/shadowcheck" / package).glob("*.py"):
            path.write_text(ast.unparse(Undecorate().visit(ast.parse(path.read_text()))))


def mutmut(*arguments, **options):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run([sys.executable, "-m", "mutmut", *arguments], cwd=COPY, env=environment, **options)


def outcomes():
    listing = mutmut("results", "--all", "true", capture_output=True, text=True, check=True).stdout
    return dict(line.strip().split(": ") for line in listing.splitlines() if "__mutmut_" in line)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, help="test this many mutants, drawn at random")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    copy_project()
    mutmut("run", "*hypercube__mutmut_1", check=True)  # generates every mutant, and tests one
    names = sorted(outcomes())
    chosen = random.Random(options.seed).sample(names, options.sample or len(names))
    mutmut("run", *(chosen if options.sample else []), check=True)
    results = outcomes()
    for package in PACKAGES:
        print(package, dict(Counter(results[name] for name in chosen if name.split(".")[1] == package)))
    print(f"{len(chosen)} of {len(names)} mutants. List survivors with `mutmut results` in {COPY.name}/.")


if __name__ == "__main__":
    main()
