"""What is sent for each kind of input."""

from tests.model_server import completion

PROMPT = [{"role": "system", "file": "system.md"}, {"role": "user", "content": "Q: {{ input }}"}]
ANY = [{"type": "regex", "pattern": "."}]


def sent(ws, server, cases, **config):
    ws.write("system.md", "Be brief.\n")
    ws.suite(cases, server.target(), graders=ANY, run={"repeats": 1, "concurrency": 1}, **config)
    ws.update()
    return [[(m["role"], m["content"]) for m in call.body["messages"]] for call in server.calls]


def test_a_cases_text_is_data(ws, server):
    text = "{{ 7 * 7 }} {# note #} ${HOME} {% raw %}"
    cases = [{"id": "a", "input": text, "context": ["é", 1]}, {"id": "b", "input": ""}]
    assert sent(ws, server, cases, prompt="{{ context }}|{{ input }}") == [
        [("user", f'["é", 1]|{text}')],
        [("user", "|")],
    ]


def test_variables_come_from_an_object_or_from_other_fields(ws, server):
    cases = [{"id": "a", "input": {"city": "Lima"}}, {"id": "b", "city": "Pune"}]
    assert sent(ws, server, cases, prompt="In {{ city }}") == [
        [("user", "In Lima")],
        [("user", "In Pune")],
    ]


def test_a_recorded_conversation_is_continued(ws, server):
    history = [("user", "Hi"), ("assistant", "Hello"), ("user", "Bye")]
    case = {"input": [{"role": role, "content": text} for role, text in history]}
    assert sent(ws, server, [case], prompt=PROMPT) == [
        [("system", "Be brief.\n"), *history[:2], ("user", "Q: Bye")]
    ]


def test_turns_are_played_one_after_another(ws, server):
    assert sent(ws, server, [{"input": ["one", "two"]}], prompt=PROMPT)[1][1:] == [
        ("user", "Q: one"),
        ("assistant", "Q: one"),
        ("user", "two"),
    ]


def test_a_tool_gets_its_canned_result_and_the_call_is_part_of_the_output(ws, server):
    call = {"id": "1", "function": {"name": "track", "arguments": '{"order": 7}'}}
    server.answer = lambda c: "Sent" if c.text == "shipped" else completion(None, tool_calls=[call])
    tools = [{"name": "track", "result": "shipped"}]
    assert sent(ws, server, [{"input": "Where?"}], tools=tools)[1][-1] == ("tool", "shipped")
    assert '→ track({\\"order\\": 7})\\nSent' in ws.read("baselines/main.json")
    server.answer = lambda c: completion(None, tool_calls=[call])
    assert "still calling tools" in ws.run(code=2).text


def test_ids_and_categories_default_to_the_files_place(ws, server):
    ws.write("cases/refusals/forge.json", {"input": "a"})
    ws.write("cases/many.json", [{"input": "b"}, {"input": "c", "category": "own"}])
    ws.write("gate.yml", {"cases": "cases/", "target": server.target(), "graders": ANY})
    cases = ws.update().cases
    assert cases.pop("forge")["category"] == "refusals"
    assert sorted(case["category"] for case in cases.values()) == ["default", "own"]
    ws.write("cases/many.json", [{"input": "c", "expected": "c"}, {"input": "b"}])
    assert ws.run(code=0).cases.keys() == {"forge", *cases}
