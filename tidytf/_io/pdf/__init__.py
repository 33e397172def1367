"""Reader for PDF files."""

from tidytf._io.pdf.task_planning import SHARD_BYTES, plan_pdf
