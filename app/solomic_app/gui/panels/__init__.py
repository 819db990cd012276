"""Panels and dialogs that more than one page uses."""
