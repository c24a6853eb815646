"""Splitting a picture into textures."""
