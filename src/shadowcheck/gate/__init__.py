"""Requirements, forbidden findings and baselines: what turns an audit into a pass or a failure."""
