"""Tells other programs the answers while Solomic listens: by OSC, ADM-OSC and MQTT. No audio is ever sent."""

from solomic.outputs.link import Subject
from solomic.outputs.sending import Outputs
from solomic.outputs.settings import Address, OutputSettings

__all__ = ["Address", "OutputSettings", "Outputs", "Subject"]
