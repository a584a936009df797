# "goreleaser release --snapshot --clean" builds the packages into dist/. See docs/install.md.
version: 2
project_name: polyloop

before:
  hooks:
    - go run ./internal/cli/manual .manual

builds:
  - main: ./cmd/polyloop
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: [-s -w] # the go command records the version
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - { src: .manual/man/*, dst: man }
      - { src: .manual/completions/*, dst: completions }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The polyloop authors
    license: MIT
    section: devel
    description: |-
      polyhedral loop optimiser for C and Go
      Rewrites plain loop nests as tiled, vectorised, parallel code with
      bit-identical results, and explains and measures what it did.
    recommends: [gcc | clang, libc6-dev]
    suggests: [libomp-dev, linux-perf, llvm]
    contents:
      - { src: .manual/man/*, dst: /usr/share/man/man1/ }
      - { src: .manual/completions/polyloop.bash, dst: /usr/share/bash-completion/completions/polyloop }
      - { src: .manual/completions/_polyloop, dst: /usr/share/zsh/vendor-completions/_polyloop }
      - { src: .manual/completions/polyloop.fish, dst: /usr/share/fish/vendor_completions.d/polyloop.fish }
      - { src: LICENSE, dst: /usr/share/doc/polyloop/copyright }
      - { src: README.md, dst: /usr/share/doc/polyloop/README.md }
      - { src: docs, dst: /usr/share/doc/polyloop/docs, type: tree }
      - { src: examples, dst: /usr/share/doc/polyloop/examples, type: tree }

snapshot:
  version_template: "{{ .Version }}-{{ .ShortCommit }}"

# The project has no public host, so nothing is uploaded.
release:
  disable: true
changelog:
  disable: true
