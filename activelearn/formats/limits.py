"""The most that a file may hold. Each limit is far above real data; docs/importing.md lists them."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 8192 * MEGABYTE
# A workbook's texts and a Parquet row group are unpacked whole, so they get less.
UNPACKED_BYTES = 1024 * MEGABYTE
COMPRESSION_RATIO = 250
LINE_CHARACTERS = 16_000_000
# Parsed, a value takes some 70 bytes however short its text is.
VALUES = 1_000_000
NESTING = 32
COLUMNS = 16_384  # as in Excel
SHEET_ROWS = 1_048_576  # as in Excel
RESPONSE_LINES = 100_000
STEPS = 1_000
STEP_CHARACTERS = 100_000
PROBLEM_CHARACTERS = 100_000
ANSWER_CHARACTERS = 2_000
NAME_CHARACTERS = 200

FILE_TOO_LARGE = f"it is larger than the limit of {FILE_BYTES // MEGABYTE:,} MB. Split it"
OVER_COMPRESSED = f"it unpacks to over {COMPRESSION_RATIO} times its size"
TOO_LONG = f"it is longer than the limit of {LINE_CHARACTERS:,} characters"
TOO_MANY_VALUES = f"it holds more than the limit of {VALUES:,} values"
TOO_DEEP = f"it is nested deeper than the limit of {NESTING} levels"
TOO_WIDE = f"it has more than the limit of {COLUMNS:,} columns"


def is_over_compressed(packed: int, unpacked: int) -> bool:
    """Small files pass at any ratio, since they cannot fill a disk or the memory."""
    return unpacked > 8 * MEGABYTE and unpacked > packed * COMPRESSION_RATIO
