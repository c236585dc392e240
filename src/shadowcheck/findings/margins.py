"""What the detectors agree on: how large a difference a reader would notice, and how large chance makes."""

NOTICEABLE = 1.5  # a ratio of two lengths that nobody would miss in a map
ORDINARY = 2  # times the typical length, up to which one does not stand out
FEW = 0.01  # of the rows are exceptions; more are a trait of the map
FEWEST_ROWS = 20  # of a group or an island, for it to be judged
SIGMAS = 3.5  # standard errors that chance does not reach
