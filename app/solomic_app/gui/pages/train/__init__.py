"""The Train step: train the model, and look into it."""
