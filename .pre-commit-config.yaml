# `pre-commit install` runs the formatters on the files of each commit. They are the versions that
# `make lint` checks with, and are installed in .env on first use.
repos:
  - repo: local
    hooks:
      - id: format
        name: clang-format and ruff format
        entry: scripts/lint.sh --format
        language: script
        files: \.(c|cpp|h|py)$
        require_serial: true
