# scripts/test-frameworks runs these, each in its own environment and with its own variables.
collect_ignore = ["frameworks"]
