version: "2"
linters:
  enable: [depguard, errorlint, gocritic, lll, misspell, revive, unconvert, unparam]
  settings:
    # Imports point up the list in docs/internals/architecture.md. Each rule keeps one
    # folder from all that come before it there, and render, export and viewer from each other.
    depguard:
      rules:
        stack:
          files: ["**/internal/base/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/stack}]
        format:
          files: ["**/internal/{base,stack}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/format}]
        capture:
          files: ["**/internal/{base,stack,format}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/capture}]
        analysis:
          files: ["**/internal/{base,stack,format,capture}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/analysis}]
        verdict:
          files: ["**/internal/{base,stack,format,capture,analysis}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/verdict}]
        model:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/model}]
        session:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/session}]
        compare:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model,session}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/compare}]
        live:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model,session}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/live}]
        lab:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model,session,live,compare}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/lab}]
        gate:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model,session,live,compare,lab}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/gate}]
        render:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model,session,live,compare,lab,gate,export,viewer}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/render}]
        export:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model,session,live,compare,lab,gate,render,viewer}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/export}]
        viewer:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model,session,live,compare,lab,gate,render,export}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/viewer}]
        cli:
          files: ["**/internal/{base,stack,format,capture,analysis,verdict,model,session,live,compare,lab,gate,render,export,viewer}/**", "!$test"]
          deny: [{pkg: github.com/goscope/goscope/internal/cli}]
    lll:
      line-length: 120
      tab-width: 4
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
