"""Mutation-test the computing packages: `python scripts/mutate.py [PACKAGE]... [--sample N] [--seed S]`.

The mutants are mutmut's. Its own runner wraps each function, which Numba cannot compile, so here one
mutant at a time is written into a copy of the project and meets its package's tests as they normally run.
"""

import argparse
import ast
import importlib
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import coverage
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.file_mutation import Mutation, create_mutations

ROOT = Path(__file__).parent.parent
TESTS = {
    "geometry": ["tests/test_geometry.py", "tests/test_rings.py", "properties/test_[hr]*.py"],
    "linear": ["tests/test_linear.py", "properties/test_linear.py"],
    "measures": ["tests/test_measure_*.py", "properties/test_measures.py"],
    "findings": ["tests/findings/test_*.py", "properties/test_findings.py"],
    "claims": ["tests/test_claim*.py"],
    "gate": ["tests/audit/test_gate*.py"],
}
# Loaded once, so that the process forked for each mutant starts at once.
LIBRARIES = ["numba", "pandas", "scipy.stats", "sklearn.datasets", "sklearn.manifold", "zadu.zadu"]
HIDDEN = "#decorator#"
FORK = multiprocessing.get_context("fork")


class Mutant(NamedTuple):
    package: str
    path: Path
    line: int
    module: object
    mutation: Mutation

    def source(self):
        mutated = self.module.deep_replace(self.mutation.original_node, self.mutation.mutated_node)
        return mutated.code.replace(HIDDEN, "")

    def __str__(self):
        nodes = self.mutation.original_node, self.mutation.mutated_node
        old, new = (" ".join(self.module.code_for_node(node).split()) for node in nodes)
        return f"{self.path}:{self.line}: {old}  ->  {new}"


def hide_decorators(source):
    """mutmut passes over decorated functions, which here would be every kernel, measure and finding."""
    lines = source.splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        for decorator in getattr(node, "decorator_list", []):
            for number in range(decorator.lineno - 1, decorator.end_lineno):
                lines[number] = HIDDEN + lines[number]
    return "".join(lines)


def mutants_of(package):
    for path in sorted(Path("src/shadowcheck", package).rglob("*.py")):
        module, mutations, *_ = create_mutations(str(path), hide_decorators(path.read_text()))
        places = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        for mutation in mutations:
            if mutation.contained_by_top_level_function:
                yield Mutant(package, path, places[mutation.original_node].start.line, module, mutation)


def run_tests(package, plugin):
    files = [str(path) for pattern in TESTS[package] for path in sorted(Path().glob(pattern))]
    os.dup2(os.open("pytest.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), sys.stdout.fileno())
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    options = ["-xq", "--tb=no", "--assert=plain", "--hypothesis-profile=mutation", "-p", "no:cacheprovider"]
    return int(pytest.main([*options, *files, f"src/shadowcheck/{package}"], plugins=[plugin]))


class Recorder:
    """Notes the lines that each test reaches, and how long it takes."""

    def __init__(self, package):
        self.seconds = Counter()
        self.coverage = coverage.Coverage(data_file=None, include=f"src/shadowcheck/{package}/*")

    def pytest_runtest_logstart(self, nodeid):
        self.coverage.switch_context(nodeid)

    def pytest_runtest_logreport(self, report):
        self.seconds[report.nodeid] += report.duration


def record(package):
    recorder = Recorder(package)
    with recorder.coverage.collect():
        if run_tests(package, recorder):
            raise RuntimeError(f"unmutated, {package}'s tests fail:\n{Path('pytest.log').read_text()}")
    data = recorder.coverage.get_data()
    reached = {Path(os.path.relpath(file)): data.contexts_by_lineno(file) for file in data.measured_files()}
    return recorder.seconds, reached


class Selection:
    def __init__(self, tests):
        self.tests = tests

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[test] for test in self.tests]


def outcome(mutant, seconds, reached):
    """Run the tests that reach the mutant's line, fastest first, until one fails."""
    tests = [test for test in reached.get(mutant.path, {}).get(mutant.line, []) if test]
    # Coverage sees neither compiled lines nor what a default or an import leads to.
    tests = sorted(tests or seconds, key=seconds.get)
    original = mutant.path.read_text()
    mutant.path.write_text(mutant.source())
    process = FORK.Process(target=lambda: os._exit(run_tests(mutant.package, Selection(tests))))
    process.start()
    process.join(5 * (10 + sum(map(seconds.get, tests))))
    process.kill()
    process.join()
    mutant.path.write_text(original)
    return {0: "survived", -signal.SIGKILL: "timed out"}.get(process.exitcode, "killed")


def in_child(function, *arguments):
    """This process must never import shadowcheck, or its children would not see their mutants."""
    with ProcessPoolExecutor(1, FORK) as child:
        return child.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=list(TESTS), metavar="PACKAGE")
    parser.add_argument(
        "--sample", type=int, help="test this many of each package's mutants, drawn at random"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    sys.dont_write_bytecode = True  # two mutants of one size, written in one second, would share a .pyc
    for library in LIBRARIES:
        importlib.import_module(library)
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(ROOT, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        os.chdir(copy)
        sys.path.insert(0, os.path.abspath("src"))
        os.environ["PYTHONPATH"] = sys.path[0]
        for package in options.packages:
            mutants = list(mutants_of(package))
            chosen = random.Random(options.seed).sample(mutants, options.sample or len(mutants))
            seconds, reached = in_child(record, package)
            counts = Counter()
            for number, mutant in enumerate(chosen, 1):
                result = outcome(mutant, seconds, reached)
                counts[result] += 1
                if result != "killed":
                    print(f"{number}. {result}: {mutant}", flush=True)
            print(f"{package}: {dict(counts)} in {len(chosen)} of {len(mutants)} mutants", flush=True)


if __name__ == "__main__":
    main()
