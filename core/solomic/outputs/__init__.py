"""Tells other programs the answers while Solomic listens: by OSC, ADM-OSC and MQTT. No audio is ever sent."""

from solomic.outputs.link import Subject
from solomic.outputs.sending import Outputs, remove_device, try_outputs
from solomic.outputs.settings import Address, OutputSettings, saved_settings

__all__ = ["Address", "OutputSettings", "Outputs", "Subject", "remove_device", "saved_settings", "try_outputs"]
