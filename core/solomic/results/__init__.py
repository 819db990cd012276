"""What a user is handed: a trained model, its estimates, and the verdict on it."""
