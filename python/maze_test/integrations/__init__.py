"""Adapters that serve every task inside other frameworks.

`reasoning_gym`, `trl` and `verl` are imported by their users. verifiers, Inspect and
lm-evaluation-harness find theirs by name.
"""
