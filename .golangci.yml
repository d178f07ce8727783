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
      ignore-enum-types: jsontext\.Kind|protowire\.Number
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
          files: ["**/pkg/cluster/*.go", "**/pkg/platform/*.go", "**/internal/plan/*.go", "**/internal/same/*.go", "**/internal/source/*.go", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
        # The layers of docs/architecture.md, from the top. Each uses only those below it.
        verbs:
          files: ["**/internal/cli/**", "!$test"]
          deny:
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/backend, desc: "cli reaches Terraform through a stack or a job" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/terragrunt, desc: "cli reaches Terraform through a stack or a job" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/tfeval, desc: "cli reaches Terraform through a stack or a job" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/workdir, desc: "cli reaches Terraform through a stack or a job" }
        below-verbs:
          files: ["!**/internal/cli/**", "!**/cmd/**"]
          deny:
            - { pkg: github.com/spf13/, desc: commands and flags live in internal/cli }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/cli, desc: nothing depends on the command line }
        below-jobs:
          files: ["!**/internal/cli/**", "!$test"]
          deny:
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/check, desc: "only cli calls a job" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/hclgen, desc: "only cli calls a job" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/stackmap, desc: "only cli calls a job" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/status, desc: "only cli calls a job" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/syncer, desc: "only cli calls a job" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/upkeep, desc: "only cli calls a job" }
        rules:
          files: ["!**/internal/cli/**", "!**/internal/check/**", "!$test"]
          deny:
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/doctor, desc: "only cli and check use doctor's rules" }
        below-nouns:
          files:
            - "!**/internal/check/**"
            - "!**/internal/cli/**"
            - "!**/internal/doctor/**"
            - "!**/internal/hclgen/**"
            - "!**/internal/stackmap/**"
            - "!**/internal/status/**"
            - "!**/internal/syncer/**"
            - "!**/internal/upkeep/**"
            - "!**/internal/cloudclients/**"
            - "!**/internal/contexts/**"
            - "!**/internal/plan/**"
            - "!**/internal/private/**"
            - "!**/internal/readonly/**"
            - "!**/internal/stack/**"
            - "!**/internal/wiring/**"
            - "!$test"
          deny:
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/private, desc: "a reader knows nothing of the nouns" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/readonly, desc: "a reader knows nothing of the nouns" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/cloudclients, desc: "a reader knows nothing of the nouns" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/contexts, desc: "a reader knows nothing of the nouns" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/plan, desc: "a reader knows nothing of the nouns" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/stack, desc: "a reader knows nothing of the nouns" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/wiring, desc: "a reader knows nothing of the nouns" }
        public:
          files: ["**/pkg/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/tfctx/kubectl-tfctx/internal/batch
            - github.com/tfctx/kubectl-tfctx/internal/fifo
            - github.com/tfctx/kubectl-tfctx/internal/plain
            - github.com/tfctx/kubectl-tfctx/internal/problem
            - github.com/tfctx/kubectl-tfctx/internal/wrapper
          deny:
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/, desc: "pkg uses only batch, fifo, plain, problem and wrapper" }
        # depguard sees direct imports. TestThePlanLinksNoSDK follows the indirect ones.
        no-sdk:
          files:
            - "**/internal/contexts/**"
            - "**/internal/plan/**"
            - "**/internal/same/**"
            - "**/internal/source/**"
            - "!$test"
          deny:
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/cloud/, desc: "this would link a cloud SDK" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/backend, desc: "this would link a cloud SDK" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/stack, desc: "this would link a cloud SDK" }
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/wiring, desc: "this would link a cloud SDK" }
        no-machine:
          files:
            - "**/internal/tfeval/**"
            - "**/internal/wiring/**"
            - "!$test"
          deny:
            - { pkg: os, desc: "this package is handed its files and environment" }
            - { pkg: io/ioutil, desc: "this package is handed its files and environment" }
            - { pkg: net/http, desc: "this package is handed its files and environment" }
        fixtures:
          files: ["!$test"]
          deny:
            - { pkg: github.com/tfctx/kubectl-tfctx/internal/fixture, desc: for tests only }
  exclusions:
    rules:
      - path: (_test\.go|^cmd/|^hack/)
        linters: [forbidigo]

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tfctx/kubectl-tfctx]
