version: "2"
linters:
  default: standard
  enable: [errorlint, revive, unconvert, unparam]
  settings:
    errcheck:
      # Text for a person: if it cannot be written, there is nowhere to say so.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
