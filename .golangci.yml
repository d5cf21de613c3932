version: "2"
linters:
  enable: [errorlint, gocritic, misspell, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [rela] # an ELF section type
  exclusions:
    presets: [std-error-handling]
    rules:
      # These programs are slow on purpose, and kept as short as the problem allows.
      - path: ^examples/
        linters: [errcheck, gocritic]
      # Their functions return results so that the compiler keeps the work.
      - path: ^(examples|bench/verdicts/programs)/
        linters: [unparam]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
