"""What one cell means, whatever stands around it.

These modules are copied into every exported predictor, so that it reads as the library does. They
import only the standard library and each other, run on Python 3.9, and share one namespace there.
"""
