"""From a table of strings to a `Dataset`: roles, labels, splits, new rows, and the named sets."""
