"""Reads the words around a figure: its row, its column and its direction."""
