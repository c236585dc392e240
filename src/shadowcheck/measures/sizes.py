"""Every number of rows at which the work changes its route. docs/speed.md lists them."""

# Smaller inputs take NumPy routes, which finish before a compiler would have loaded.
COMPILE_FROM_ROWS = 800

# Up to here every pair is held and sorted. Past it, the order of the pairs comes from histograms.
SORT_UP_TO_ROWS = 2_500

# The same with `exact=True`. Sorting this many takes about 4 GB.
SORT_ON_REQUEST_ROWS = 12_000

# Up to here an audit queries every row. Past it, scores are estimates and findings see a subsample.
AUDIT_ALL_ROWS = 20_000

# Loops are sought among this many rows, and so is a sheet that noise hides from a finer graph.
COARSE_ROWS = 2_000

# Up to here an audit's references (chance, PCA, the curve, the Shepard diagram) use every row.
REFERENCE_ROWS = 1_000
