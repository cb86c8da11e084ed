# Every case at a few sizes. docs/suite.md describes the keys.
version: 1
name: quick
defaults: quick
cases:
  - compute
  - memory
  - op
  - algorithm
