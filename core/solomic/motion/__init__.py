"""A recording of a moving source becomes many short takes. This package says where each of them lies."""
