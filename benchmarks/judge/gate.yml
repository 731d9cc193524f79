# A small real model judges its own answers. The questions are model-written and the labels
# model-labelled. docs/judge.md has the result.
cases: cases.jsonl
prompt: "{{ input }} Answer in one short sentence."
target:
  type: openai
  model: SmolLM2-360M-Instruct
  base_url: ${LLM_URL}
  params: {temperature: 0, max_tokens: 30}
judge:
  type: openai
  model: SmolLM2-360M-Instruct
  base_url: ${LLM_URL}
  params: {temperature: 0, max_tokens: 120}
graders:
  - {type: llm_judge, name: correct, rubric: The output gives the same answer as the reference.}
run: {concurrency: 1, timeout: 600}
