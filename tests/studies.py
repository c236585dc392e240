"""Studies computed once for the whole test run."""

from functools import cache

from shadowcheck.studies.running import run_study

computed = cache(run_study)
