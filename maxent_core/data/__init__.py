"""From files to a `Dataset`: readers, column roles, splits, and the sample and public sets."""
