name: coding
cases: tasks/*/case.yml
prompt: |
  The code is in tasks/{{ task }}/repo. {{ input }}
  Reply with a unified diff in a diff fence, with paths such as a/repo/file.py.
target: {type: replay, file: outputs/v1.jsonl}
graders:
  - type: command
    name: verify
    extract: {regex: '(?ms)^```diff\n(.*?)^```'}
    folder: tasks/{{ task }}
    # --include keeps the patch away from verify.sh.
    run: [sh, -c, "git apply --include='repo/*' && sh verify.sh"]
    timeout: 30
    on_timeout: fail
