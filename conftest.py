"""Hypothesis profiles: `quick` is repeatable; choose another with --hypothesis-profile=NAME."""

from hypothesis import HealthCheck, Phase, settings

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
settings.register_profile("mutation", settings.get_profile("quick"), max_examples=8, phases=[Phase.generate])
settings.load_profile("quick")
