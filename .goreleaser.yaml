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

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Get kubectl contexts from Terraform, and guard applies
    homepage: https://github.com/tfctx/kubectl-tfctx
    maintainer: The kubectl-tfctx authors
    license: Apache-2.0
    section: utils
    contents:
      - src: completion/kubectl_complete-tfctx
        dst: /usr/bin/kubectl_complete-tfctx
        file_info: {mode: 0755}
      - src: completion/kubectl-tfctx.bash
        dst: /usr/share/bash-completion/completions/kubectl-tfctx
      - src: completion/kubectl-tfctx.fish
        dst: /usr/share/fish/vendor_completions.d/kubectl-tfctx.fish
      # Debian's zsh and Fedora's look in different folders.
      - src: completion/kubectl-tfctx.zsh
        dst: /usr/share/zsh/vendor-completions/_kubectl-tfctx
        packager: deb
      - src: completion/kubectl-tfctx.zsh
        dst: /usr/share/zsh/site-functions/_kubectl-tfctx
        packager: rpm
      - src: LICENSE
        dst: /usr/share/doc/kubectl-tfctx/copyright

# GoReleaser would rather write a cask, but macOS quarantines a cask's program, and ours is not signed.
brews:
  - description: Get kubectl contexts from Terraform, and guard applies
    homepage: https://github.com/tfctx/kubectl-tfctx
    license: Apache-2.0
    directory: Formula
    repository:
      owner: tfctx
      name: homebrew-tap
      token: "{{ .Env.HOMEBREW_TAP_TOKEN }}"
    # A pre-release, or a release without the tap's token, only writes the formula to dist/.
    skip_upload: '{{ if isEnvSet "HOMEBREW_TAP_TOKEN" }}auto{{ else }}true{{ end }}'
    install: |
      bin.install "kubectl-tfctx", "completion/kubectl_complete-tfctx"
      bash_completion.install "completion/kubectl-tfctx.bash" => "kubectl-tfctx"
      zsh_completion.install "completion/kubectl-tfctx.zsh" => "_kubectl-tfctx"
      fish_completion.install "completion/kubectl-tfctx.fish"
    test: |
      assert_match version.to_s, shell_output("#{bin}/kubectl-tfctx version")

checksum:
  name_template: checksums.txt

release:
  github:
    owner: tfctx
    name: kubectl-tfctx
  prerelease: auto
