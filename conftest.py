"""Hypothesis profiles: `quick` is repeatable; choose the other with --hypothesis-profile=long."""

from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "long", settings.get_profile("quick"), max_examples=1000, derandomize=False, print_blob=True
)
settings.load_profile("quick")
