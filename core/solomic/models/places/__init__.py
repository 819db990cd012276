"""Recognises named places by the similarity of a query to their segments.

Start at `recogniser`. `growth` lets unlabelled utterances join the places, and `memory` keeps those from listening.
"""
