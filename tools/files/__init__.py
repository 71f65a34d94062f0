"""Readers for the files that people write: dbt's and our own YAML."""
