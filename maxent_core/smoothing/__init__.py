"""The prior of a table's terms: their shapes and variances, the choice of pairs, and monotony."""
