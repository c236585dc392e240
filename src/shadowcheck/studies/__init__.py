"""The five articles, each recomputed as claims with verdicts. `running.run_study` runs one."""

STUDIES = ("tesseract", "swiss-roll", "linked-rings", "mahalanobis", "linear-reduction")
TITLE = "Every projection throws something away"
LESSON = (
    "A picture of data with more dimensions than the page is a shadow. It keeps some distances and loses "
    "others, and neither a tidy picture nor a high score says which. The articles below show this in "
    "different ways. We recomputed each one's figures, and give its statements in our own words."
)
