"""The Parquet tables: each declared once, written one way, read under a lock."""
