"""From bytes to a table of strings: sources, file formats, and how cells spell their values."""
