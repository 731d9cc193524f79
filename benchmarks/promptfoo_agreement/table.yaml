# Each assertion type that `gate import` carries, with outputs that it passes and fails.
# compare.py checks these labels against promptfoo, and the tests check the gate against them.
# Every row is also run with `not-`, for the opposite results.

- assert: {type: equals, value: Paris}
  pass: [Paris]
  fail: [paris, "Paris\n", " Paris", Paris.]
- assert: {type: equals, value: 42}
  pass: ["42"]
  fail: ["42.0", "420"]
- assert: {type: equals, value: 2.0}
  pass: ["2"]
  fail: ["2.0"]
- assert: {type: equals, value: {a: 1, b: [true, x]}}
  pass: ['{"b": [true, "x"], "a": 1}', '{"a":1.0,"b":[true,"x"]}']
  fail: ['{"a": "1", "b": [true, "x"]}', '{"a": 1, "b": [1, "x"]}', '{"a": 1}', prose]
- assert: {type: equals, value: "{{ city | upper }}{{ missing }}"}
  pass: [OSLO]
  fail: [Oslo]
- assert: {type: contains, value: "{{city}}"}
  pass: [In Oslo., Oslofjord]
  fail: [in oslo, "{{city}} "]
- assert: {type: contains, value: 8}
  pass: ["48"]
  fail: [eight]
- assert: {type: contains, value: "a, b"}
  pass: ["a, b"]
  fail: [a b]
- assert: {type: icontains, value: ÉCOLE}
  pass: [une école]
  fail: [une ecole]
- assert: {type: contains-any, value: [red, 7]}
  pass: [red, "17"]
  fail: [RED, blue]
- assert: {type: contains-any, value: 'red, "blue, or green" ,, pink'}
  pass: [pink, "blue, or green"]
  fail: [blue]
- assert: {type: contains-all, value: [red, "{{city}}"]}
  pass: [Oslo is red]
  fail: [red, Oslo, grey]
- assert: {type: icontains-any, value: [Red, Blue]}
  pass: [BLUE]
  fail: [green]
- assert: {type: icontains-all, value: "Red,Blue"}
  pass: [BLUE and red]
  fail: [BLUE, grey]
- assert: {type: starts-with, value: "Yes (1.5"}
  pass: ["Yes (1.5)"]
  fail: [" Yes (1.5)", "yes (1.5)", "Yes (105)", "No.\nYes (1.5)"]
- assert: {type: regex, value: '^\d{4}$'}
  pass: ["2027"]
  fail: ["2027\n", "x\n2027", ٢٠٢٧]
- assert: {type: regex, value: '^a.b$'}
  pass: [a b]
  fail: ["a\nb", "a\rb"]
- assert: {type: regex, value: '\bcaf\b'}
  pass: [caf, café]
  fail: [cafe]
- assert: {type: regex, value: '^[\w-.]+\W$'}
  pass: ["a-b.c!", abé]
  fail: ["é!", abc]
- assert: {type: regex, value: '(?<word>[a-z]+) \k<word>'}
  pass: [the the]
  fail: [one two]
- assert: {type: regex, value: '\Ax{,2}[^][[:y]'}
  pass: ["Ax{,2}\n["]
  fail: ["xx\ny"]
- assert: {type: regex, value: '^[^\D]\ud83d\ude00\/'}
  pass: [1😀/]
  fail: [٢😀/]
- assert: {type: is-json}
  pass: ['{"a": 1}', " [1] ", "3", '"text"', "null"]
  fail: ["NaN", '{"a": Infinity}', "{'a': 1}", '{"a": 1,}', "```json\n{}\n```", 'Here: {"a": 1}']
- assert:
    type: is-json
    value: {type: object, required: [n], properties: {n: {type: integer, maximum: 5}}}
  pass: ['{"n": 5}', '{"n": 2.0}']
  fail: ['{"n": 6}', '{"n": true}', "{}", prose]
- assert: {type: is-json, value: '{"type": "array", "items": [{"type": "string", "format": "date"}]}'}
  pass: ['["2027-01-04", 3]']
  fail: ['["soon"]', "[3]"]
- assert: {type: contains-json}
  pass: ['Here: {"a": {"b": 1}}.', "```json\n{\"a\": 1}\n```"]
  fail: [no braces, "[1, 2]"]
- assert: {type: contains-json, value: {type: object, required: [b]}}
  pass: ['{"a": 1} and {"b": 2}']
  fail: ['{"a": {"b": 2}}', none]
- assert: {type: levenshtein, value: kitten}
  pass: [kitten, sitting, k]
  fail: [xxxxxx, kittens galore]
- assert: {type: levenshtein, value: kitten, threshold: 1}
  pass: [mitten, "kitten "]
  fail: [" kitten ", iktten]
- assert: {type: word-count, value: 3}
  pass: [one two three, " a\n\nb,\tc "]
  fail: [one two, a b c d]
- assert: {type: word-count, value: {min: 2, max: 3}}
  pass: [a b, a b c]
  fail: [ab, a b c d]
- assert: {type: word-count, value: {min: 2}}
  pass: [a b c d e]
  fail: [abcde]
- assert: {type: word-count, value: {max: 1}}
  pass: [abc]
  fail: [a b]
- assert: {type: latency, threshold: 600000}
  pass: [at once]
- assert: {type: latency, threshold: 100}
  fail: [slowly]
- assert: {type: cost, threshold: 0.015}
  pass: [cheap]
- assert: {type: cost, threshold: 0.013}
  fail: [dear]
# The stand-in embeds a text as the count of each of its words.
- assert: {type: similar, value: a b c d e f g h i}
  pass: [a b c d e f g x y]
  fail: [a b c d e f x y z]
- assert: {type: similar, value: [a b, c d], threshold: 0.9}
  pass: [d c]
  fail: [a c]
# The stand-in judge gives the mark that an output names, and passes it from 50.
- assert: {type: llm-rubric, value: "Is about {{city}}"}
  pass: [mark-60]
  fail: [mark-40]
- assert: {type: llm-rubric, value: Is polite, threshold: 0.8}
  pass: [mark-80]
  fail: [mark-70, mark-40]
- assert: {type: llm-rubric, value: Is polite, threshold: 0.2}
  pass: [mark-50]
  fail: [mark-40]
- assert: {type: model-graded-closedqa, value: Is polite}
  pass: [mark-60]
  fail: [mark-40]
- assert: {type: factuality, value: Oslo is the capital}
  pass: [mark-60]
  fail: [mark-40]
- assert: {type: model-graded-factuality, value: Oslo is the capital}
  pass: [mark-60]
  fail: [mark-40]
- assert:
    type: assert-set
    assert: [{type: contains, value: a}, {type: contains, value: b}, {type: equals, value: z, weight: 0}]
  pass: [ab]
  fail: [a, b]
