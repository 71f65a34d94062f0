"""Posting: replies, progress, notices and files."""
