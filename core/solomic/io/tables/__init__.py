"""From a manifest or a label file to labelled recordings: cells, then columns, then rows, then takes."""
