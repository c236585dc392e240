import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from shadowcheck.cli import main


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def document(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    def assert_refused(self, *words):
        assert (self.status, self.out) == (2, "")
        assert self.err.startswith("error: ")
        assert self.err.count("\n") == 1
        assert [word for word in words if word not in self.err] == [], self.err


@pytest.fixture
def run(monkeypatch, capsys):
    """`shadowcheck audit` with these arguments, in this process."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["shadowcheck", "audit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def sheet():
    """A flat sheet in x.npy, with a perfect map of it, a shuffled one and one with ten rows on one spot."""
    rng = np.random.default_rng(0)
    flat = rng.uniform(size=(120, 2))
    X = flat @ np.linalg.qr(rng.normal(size=(3, 3)))[0][:2]
    heaped = np.where(np.arange(120)[:, None] < 10, flat[0], flat)
    for name, values in {"x": X, "good": flat, "shuffled": rng.permutation(flat), "heaped": heaped}.items():
        np.save(Path(f"{name}.npy"), values)
    return X, flat
