"""The SQLite file that keeps data sets, runs and grids; and its export and import."""
