"""Text reuse detection with word shingles."""

from tidytf._kernels.text_reuse import alignment, attribution, boilerplate, campaigns, shingles
