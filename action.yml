name: constlint
description: Lint AI constitutions, with annotations, a step summary and optional SARIF upload.

inputs:
  paths:
    description: Constitutions or folders, one a line. By default the workspace is searched.
    default: ""
  judge:
    description: A judge such as hf:MODEL, with which to run the panel. By default no model runs.
    default: ""
  quick:
    description: With "true", `check --quick` runs, whose small encoder finds vague rules. A judge overrides it.
    default: "false"
  locked:
    description: With "true", the run fails if there is no lock.
    default: "false"
  upload-sarif:
    description: With "true", findings go to code scanning. This needs security-events write access, and in a private repository actions read access.
    default: "false"
  review:
    description: With "true", suggestions go in a review. This needs pull-requests write access.
    default: "false"

runs:
  using: composite
  steps:
    - name: Install constlint
      id: install
      shell: bash
      env:
        JUDGE: ${{ inputs.judge }}
      run: |
        # Neither Python nor the builds that pip starts may import from the workspace.
        unset PYTHONPATH
        folder=$(mktemp -d "$RUNNER_TEMP/constlint.XXXXXX")
        cd "$folder"
        for python in python3 python3.{14,13,12,11} ""; do
          "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        if [[ -z $python ]]; then
          echo "::error title=constlint::Python 3.11 or later is needed; add actions/setup-python"
          exit 2
        fi
        package=$GITHUB_ACTION_PATH
        if [[ $JUDGE == hf:* ]]; then package+="[local]"; fi
        if [[ $JUDGE == anthropic:* ]]; then package+="[anthropic]"; fi
        if ! { "$python" -I -m venv venv && venv/bin/python -I -m pip install -q "$package"; }; then
          echo "::error title=constlint::constlint could not be installed; the log says why"
          exit 2
        fi
        echo "python=$folder/venv/bin/python" >>"$GITHUB_OUTPUT"

    - name: Cache the encoder
      if: inputs.quick == 'true'
      uses: actions/cache@v4
      with:
        path: ~/.cache/huggingface/hub/models--sentence-transformers--all-MiniLM-L6-v2
        key: constlint-encoder-1110a24

    - name: Check the constitutions
      id: check
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PATHS: ${{ inputs.paths }}
        JUDGE: ${{ inputs.judge }}
        QUICK: ${{ inputs.quick }}
        LOCKED: ${{ inputs.locked }}
        UPLOAD_SARIF: ${{ inputs.upload-sarif }}
        REVIEW: ${{ inputs.review }}
      run: |
        unset PYTHONPATH
        if [[ ! "$QUICK $LOCKED $UPLOAD_SARIF $REVIEW " =~ ^((true|false)\ ){4}$ ]]; then
          echo "::error title=constlint::quick, locked, upload-sarif and review take true or false"
          exit 2
        fi
        if [[ $QUICK == true ]]; then arguments=(--quick); else arguments=(--offline); fi
        if [[ -n $JUDGE ]]; then arguments=("--judge=$JUDGE"); fi
        if [[ $LOCKED == true ]]; then arguments+=(--locked); fi
        arguments+=(--)
        while read -r path; do
          if [[ -n $path ]]; then arguments+=("$path"); fi
        done <<<"${PATHS//$'\r'/}"
        formats=(github markdown)
        if [[ $UPLOAD_SARIF == true ]]; then formats+=(sarif); fi

        # Standard error may quote a file, so the runner obeys no commands while it is shown.
        out=$(mktemp -d "$RUNNER_TEMP/constlint.XXXXXX")
        resume=$("$PYTHON" -I -c 'import secrets; print(secrets.token_hex())')
        echo "::stop-commands::$resume"
        for format in "${formats[@]}"; do
          status=0
          "$PYTHON" -I -X utf8 -m constlint check --format "$format" "${arguments[@]}" \
            2>&1 >"$out/report.$format" | tee "$out/log" || status=$?
          # Python exits with 1 too, if it cannot start constlint.
          if [[ $status == 1 && ! -s $out/report.$format ]]; then status=2; fi
          # Where one file cannot be read, the exit code is 2 and the others are still reported.
          if ((status > 2)) || [[ $status == 2 && ! -s $out/report.$format ]]; then break; fi
        done
        printf '\n::%s::\n' "$resume"

        if [[ -s $out/report.markdown ]]; then
          cat "$out/report.markdown" >>"$GITHUB_STEP_SUMMARY"
          if [[ $REVIEW == true ]]; then echo "review=$out/review" >>"$GITHUB_OUTPUT"; fi
          heading='\nPart of the check'
        else
          heading='## constlint\n\nThe check'
        fi
        if ((status > 1)); then
          error=$(tail -n 1 "$out/log" | LC_ALL=C tr -d '[:cntrl:]')
          error="Exit code $status. ${error:0:4000}"
          echo "::error title=constlint::${error//%/%25}"
          printf '%b could not be done.\n\n    %s\n' "$heading" "$error" >>"$GITHUB_STEP_SUMMARY"
        elif [[ $UPLOAD_SARIF == true ]]; then
          # A report that lacks a file would close that file's alerts, so only a whole one goes up.
          echo "sarif=$out/report.sarif" >>"$GITHUB_OUTPUT"
        fi
        cat "$out/report.github"
        echo "status=$status" >>"$GITHUB_OUTPUT"

    - name: Upload SARIF
      if: steps.check.outputs.sarif != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: constlint

    - name: Post the suggestions
      if: steps.check.outputs.review != ''
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PATHS: ${{ inputs.paths }}
        LOG: ${{ steps.check.outputs.review }}
        GITHUB_TOKEN: ${{ github.token }}
      run: |
        unset PYTHONPATH
        arguments=(--)
        while read -r path; do
          if [[ -n $path ]]; then arguments+=("$path"); fi
        done <<<"${PATHS//$'\r'/}"
        if ! "$PYTHON" -I -X utf8 -m constlint review "${arguments[@]}" >"$LOG" 2>&1; then
          resume=$("$PYTHON" -I -c 'import secrets; print(secrets.token_hex())')
          printf '::stop-commands::%s\n%s\n::%s::\n' "$resume" "$(<"$LOG")" "$resume"
          error=$(tail -n 1 "$LOG" | LC_ALL=C tr -d '[:cntrl:]')
          echo "::error title=constlint::${error//%/%25}"
          exit 2
        fi
        cat "$LOG"

    - name: End with constlint's exit code
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
