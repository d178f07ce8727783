version: 2
project_name: kubectl-tfctx

builds:
  - main: ./cmd/kubectl-tfctx
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Tag }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # The whole tag, because the template in .krew.yaml cannot drop its "v".
  - name_template: "{{ .ProjectName }}_{{ .Tag }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, completion/kubectl*]

checksum:
  name_template: checksums.txt

release:
  github:
    owner: tfctx
    name: kubectl-tfctx
  prerelease: auto
