"""The rules: DataFrames in, DataFrames out."""
