"""Stands where TF-M 2.2 has its signing wrapper."""

raise SystemExit("signed without ML-DSA")
