# Every case, with finer sweeps and larger sizes than the quick suite's. docs/suite.md describes the keys.
version: 1
name: full
defaults: full
cases:
  - compute
  - memory
  - op
  - algorithm
