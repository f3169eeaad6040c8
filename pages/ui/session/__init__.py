"""What this tab shows: its data, its settings and its address."""
