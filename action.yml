name: kubectl tfctx
description: Stop a Terraform apply before it goes into the wrong Kubernetes cluster.
branding:
  icon: shield
  color: blue

inputs:
  command:
    description: check or doctor
    default: check
  path:
    description: A saved plan, its JSON, or a directory.
    default: .
  expect:
    description: For check, a PATTERN or PROVIDER=PATTERN on each line.
  allow:
    description: For check, a cause to let through on each line.
  args:
    description: More arguments, one on each line, such as --env=prod.
  working-directory:
    description: The directory that Terraform runs in.
    default: .

runs:
  using: composite
  steps:
    # The inputs reach the script as variables, so that none of them is ever taken for code.
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_EXPECT: ${{ inputs.expect }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/hack/action"
