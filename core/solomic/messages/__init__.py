"""The sentences for users, made from the numbers and enums that the models return."""
