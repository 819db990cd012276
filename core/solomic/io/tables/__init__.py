"""Reads manifests and label files into labelled recordings.

A file becomes cells (`spreadsheet`, `label_files`), whose header gives the `columns` their meaning. Its `rows` name
audio (`paths`) and `labels`, and `manifest` cuts that audio into takes.
"""
