"""The five articles, each recomputed as claims with verdicts. `running.run_study` runs one."""

STUDIES = ("tesseract", "swiss-roll", "linked-rings", "mahalanobis", "linear-reduction")
