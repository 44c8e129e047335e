# constlint finds the files itself, as in the action. A user's own `files` adds to them.
- id: constlint
  name: constlint
  description: Lint AI constitutions with the drafting checks and the lock. The argument --quick adds a small encoder.
  entry: constlint check --no-panel --hook
  language: python
  always_run: true
  files: ^$
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: constlint-panel
  name: constlint (panel)
  description: Put AI constitutions to the panel. It installs torch and downloads the judge.
  entry: constlint check --hook
  language: python
  additional_dependencies: [".[local,anthropic]"]
  always_run: true
  files: ^$
  require_serial: true
  verbose: true
  stages: [manual]
  minimum_pre_commit_version: 3.2.0
