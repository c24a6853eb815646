"""The synthesis codec: `pack`, `unpack`, and their file."""
