version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, funlen, gocognit, gocritic, intrange, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    funlen: {lines: 70, statements: -1}
    gocognit: {min-complexity: 30}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [funlen]}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
