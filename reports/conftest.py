"""What the snapshot tests share."""

from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def snapshot(request):
    """A snapshot's path. It must exist, or pytest-regressions would write it and pass next time."""

    def find(name):
        updating = request.config.getoption("force_regen") or request.config.getoption("regen_all")
        assert updating or (HERE / name).exists(), (
            f"reports/{name} is missing; run `pytest reports --regen-all`"
        )
        return HERE / name

    return find


def pytest_configure(config):
    """One flag updates every file here."""
    if config.getoption("force_regen") or config.getoption("regen_all"):
        config.option.shadowcheck_update = True
