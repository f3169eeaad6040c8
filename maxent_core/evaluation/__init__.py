"""How good a model is. Every figure derives from a `Scored`, and every fold from `folds`."""
