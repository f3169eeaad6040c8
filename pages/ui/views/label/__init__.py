"""The Label page: rows to label, suspect labels, classes, and practice."""
