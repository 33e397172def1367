"""Arrow string arrays as byte buffers and dictionary encodings, independent of pandas."""
