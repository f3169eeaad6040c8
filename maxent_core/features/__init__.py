"""From typed columns to feature rows: text, numbers and categories."""
