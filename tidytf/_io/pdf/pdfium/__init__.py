"""PDFium text extraction. Pickled by value for workers: import no other tidytf package here."""
