# Builds every archive and wheel into dist/. docs/contributing.md has the steps.
version: 2
project_name: tap-workday-raas

before:
  hooks:
    - go test ./cmd/packaging
    # Archives take their version from the tag, and wheels from main.go.
    - >-
      sh -c '{{ .IsSnapshot }} || grep -q "^var version = \"{{ .Version }}\"" cmd/tap-workday-raas/main.go
      || { echo "the tag {{ .Tag }} is not the version in cmd/tap-workday-raas/main.go"; exit 1; }'

builds:
  - main: ./cmd/tap-workday-raas
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    hooks:
      post:
        - cmd: uv build --wheel --out-dir dist/wheels
          env: ["GOOS={{ .Os }}", "GOARCH={{ .Arch }}"]

archives:
  - files: [LICENSE, README*, CHANGELOG*, docs]
    format_overrides:
      - goos: windows
        formats: [zip]

checksum:
  extra_files:
    - glob: dist/wheels/*.whl

changelog:
  disable: true

release:
  disable: true
