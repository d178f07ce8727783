version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gochecknoinits
    - gocognit
    - gocritic
    - godot
    - intrange
    - misspell
    - modernize
    - nilerr
    - nilnil
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Clean-up whose failure changes nothing, and writers that report at Flush.
      exclude-functions:
        - (*os.File).Close
        - (io.ReadCloser).Close
        - golang.org/x/sys/unix.Close
        - os.Remove
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*bufio.Writer).WriteRune
    exhaustive:
      default-signifies-exhaustive: true
      ignore-enum-types: jsontext\.Kind
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|os\.Std(out|err))$
          msg: only internal/cli prints, through its Streams
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        start-up:
          deny:
            - { pkg: k8s.io/client-go/kubernetes, desc: slows every start }
            - { pkg: k8s.io/api/, desc: slows every start }
            - { pkg: k8s.io/cli-runtime, desc: slows every start }
            - { pkg: github.com/aws/aws-sdk-go-v2/service/ec2, desc: slows every start }
            - { pkg: cloud.google.com/go/storage, desc: slows every start }
            - { pkg: github.com/Azure/azure-sdk-for-go/sdk/storage/azblob, desc: slows every start }
        sdks:
          files: ["!**/internal/cloud/**"]
          deny:
            - { pkg: github.com/aws/, desc: only internal/cloud imports an SDK }
            - { pkg: github.com/Azure/, desc: only internal/cloud imports an SDK }
            - { pkg: google.golang.org/api, desc: only internal/cloud imports an SDK }
        pure:
          files: ["**/pkg/cluster/*.go", "**/pkg/platform/*.go", "**/internal/plan/*.go", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
        layers:
          files: ["!**/internal/cli/**", "!**/cmd/**"]
          deny:
            - { pkg: github.com/spf13/cobra, desc: commands live in internal/cli }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/cli, desc: nothing depends on the command line }
        fixtures:
          files: ["!$test"]
          deny:
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/fixture, desc: for tests only }
  exclusions:
    rules:
      - path: (_test\.go|^cmd/)
        linters: [forbidigo]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tfctx/kubectl-tfctx]
