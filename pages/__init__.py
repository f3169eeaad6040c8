"""The dashboard: a thin script for each page, and under `ui` what they are made of."""
