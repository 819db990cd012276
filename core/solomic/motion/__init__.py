"""A recording of a moving source becomes takes of a second each. This package says where each of them lies."""
