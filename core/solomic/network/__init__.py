"""A small neural network that hears the room through a voice.

`frames` turns sound into its inputs, `architecture` defines its layers, and `inference` runs them on numpy with the
packaged weights. `solomic.network_training` makes those weights, and docs/network.md is their model card.
"""
