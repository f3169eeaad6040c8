"""From rows and settings to the problem that a solver is given, and quick trials of it."""
