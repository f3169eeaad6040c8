"""The numbers behind the Learn page, computed by the same code as every other fit."""
