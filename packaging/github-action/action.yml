name: rocm-doctor
description: Check that ROCm works on this runner, and name the cause if it does not.

inputs:
  target:
    description: A program, venv, conda prefix or folder. By default, the runner's ROCm and active environment.
    default: ""
  flags:
    description: More flags for `rocm-doctor check`, such as `--expect-gpus 8`. They are split at white space.
    default: ""
  report:
    description: Where to write the JSON report.
    default: rocm-doctor.json
  doctor:
    description: The binary. If it is not there, it is built from this action's own source.
    default: rocm-doctor

outputs:
  verdict:
    description: healthy, problem or unknown.
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    # Inputs go through the environment, where a shell does not expand them.
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/check"'
      env:
        DOCTOR: ${{ inputs.doctor }}
        DOCTOR_TARGET: ${{ inputs.target }}
        DOCTOR_FLAGS: ${{ inputs.flags }}
        DOCTOR_REPORT: ${{ inputs.report }}
