"""Controls, charts and literal text that several pages use."""
