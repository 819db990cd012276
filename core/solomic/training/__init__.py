"""From a training set to a model.

`train` has the steps, `positions` chooses and tests the localizer's terms, and `batches` trains on one batch to
check the others.
"""
