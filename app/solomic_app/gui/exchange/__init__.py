"""The window's dialogs and actions for importing, evaluating and exporting files."""
