"""The most that a file may hold. Each limit is far above real data; docs/importing.md lists them."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 8192 * MEGABYTE
# A workbook's texts and a Parquet row group are unpacked whole, so they get less.
UNPACKED_BYTES = 1024 * MEGABYTE
COMPRESSION_RATIO = 250
LINE_CHARACTERS = 16_000_000
NESTING = 32
STEPS = 1_000
STEP_CHARACTERS = 100_000
PROBLEM_CHARACTERS = 100_000
ANSWER_CHARACTERS = 2_000
NAME_CHARACTERS = 200


def is_over_compressed(packed: int, unpacked: int) -> bool:
    """Small files pass at any ratio, since they cannot fill a disk or the memory."""
    return unpacked > 32 * MEGABYTE and unpacked > packed * COMPRESSION_RATIO
