version: 2
project_name: goscope

# Tags with a slash belong to the modules in subfolders.
git:
  ignore_tags: ["*/v*"]

# The pattern above misses a tag on the commit itself, whose slash would end up in the archives' names.
snapshot:
  version_template: "snapshot-{{ .ShortCommit }}"

builds:
  - main: ./cmd/goscope
    binary: goscope
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # The go command stamps the tag and the commit, which 'goscope version' reads.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs
      - sql
      # The manual links to these.
      - bench/services/README.md
      - bench/servers/README.md
      - internal/stack/meaning.go
      - internal/stack/roles.go

checksum:
  name_template: checksums.txt

release:
  draft: true
