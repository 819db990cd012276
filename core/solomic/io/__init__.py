"""Reads and writes other programs' files.

An import starts at `importing.read_source`, which hands the paths to one reader and returns a `Dataset`. Where
files can be read in two ways, a reader raises a `Question` that one of the `ImportOptions` settles.

Where a new file format goes:

- Audio or video: its ending in `audio.SUFFIXES`, and FFmpeg's name for it in the lists at the top of `decoder`.
- A label file: a function that returns its rows, called from `tables.label_files.read_grids`.
- A file that holds sound and labels, as SOFA does: a module like `sofa` that returns a `Dataset`, called from
  `importing._read`, with its ending in `importing.SOURCE_SUFFIXES`.
- A timeline to write: a function in `turns`, listed in its `TURN_FORMATS` and `_WRITERS`.
- A transcript: `transcripts.read_transcript` and `transcripts.write_transcript`.
"""

from solomic.io.audio import SUFFIXES, audio_info, audio_tracks, parse_channels, read_audio
from solomic.io.dataset import Dataset, LeftOut, left_out_remarks
from solomic.io.importing import SOURCE_SUFFIXES
from solomic.io.joining import JOINT, joined_name, microphone_groups, parse_tags
from solomic.io.listing import list_recordings
from solomic.io.locating import estimate_header, estimate_row, locate_file, locate_turns
from solomic.io.merging import PROJECT_SUFFIXES
from solomic.io.options import OWN_PATTERN, Choice
from solomic.io.quantities import read_position, read_positions
from solomic.io.tables.columns import split_axes
from solomic.io.transcripts import TRANSCRIPT_FORMATS, check_transcript_path
from solomic.io.turns import TURN_FORMATS, check_turns_path, write_turns
from solomic.io.writing import free_path, replacing, unwritable, write_csv

__all__ = [
    "JOINT",
    "OWN_PATTERN",
    "PROJECT_SUFFIXES",
    "SOURCE_SUFFIXES",
    "SUFFIXES",
    "TRANSCRIPT_FORMATS",
    "TURN_FORMATS",
    "Choice",
    "Dataset",
    "LeftOut",
    "audio_info",
    "audio_tracks",
    "check_transcript_path",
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
    "parse_tags",
    "read_audio",
    "read_position",
    "read_positions",
    "replacing",
    "split_axes",
    "unwritable",
    "write_csv",
    "write_turns",
]
