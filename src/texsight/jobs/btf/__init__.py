"""Jobs on BTF files."""
