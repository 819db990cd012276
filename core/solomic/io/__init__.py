"""Other programs' files, in and out."""

from solomic.io.audio import SUFFIXES, audio_info, audio_tracks, parse_channels, read_audio
from solomic.io.dataset import Dataset, LeftOut, left_out_remarks
from solomic.io.importing import SOURCE_SUFFIXES
from solomic.io.joining import JOINT, joined_name, microphone_groups, parse_marks
from solomic.io.listing import list_recordings
from solomic.io.locating import estimate_header, estimate_row, locate_file, locate_turns
from solomic.io.options import OWN_PATTERN, Choice
from solomic.io.quantities import read_position, read_positions
from solomic.io.tables.columns import split_axes
from solomic.io.turns import TURN_FORMATS, check_turns_path, write_turns
from solomic.io.writing import free_path, replacing, unwritable, write_csv

__all__ = [
    "JOINT",
    "OWN_PATTERN",
    "SOURCE_SUFFIXES",
    "SUFFIXES",
    "TURN_FORMATS",
    "Choice",
    "Dataset",
    "LeftOut",
    "audio_info",
    "audio_tracks",
    "check_turns_path",
    "estimate_header",
    "estimate_row",
    "free_path",
    "joined_name",
    "left_out_remarks",
    "list_recordings",
    "locate_file",
    "locate_turns",
    "microphone_groups",
    "parse_channels",
    "parse_marks",
    "read_audio",
    "read_position",
    "read_positions",
    "replacing",
    "split_axes",
    "unwritable",
    "write_csv",
    "write_turns",
]
