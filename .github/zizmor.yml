rules:
  unpinned-uses:
    config:
      policies:
        # The examples name this project's own action as users do, by its major tag.
        golden-gate-ci/golden-gate: ref-pin
        "*": hash-pin
