"""Labels the short takes into which a recording of a moving source is cut.

Their positions come from a `log` of readings, less its `jumps`, or from the sound itself: the `odometer` measures
the distance travelled, and `path_estimate` ties that to the marks that the source passed.
"""
