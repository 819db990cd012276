"""The models: each is fitted to the features of labelled takes, and predicts where a new sound comes from."""
