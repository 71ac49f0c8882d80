"""The stream of observations, from each host's records."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.transcripts.host_sessions import (
    DIFF,
    PATCH,
    attachment,
    codex_meta,
    codex_said,
    command_completed,
    gemini_call,
    gemini_header,
    gemini_said,
    opencode_message,
    opencode_text,
    opencode_tool,
    patch_completed,
    queue,
    script,
    script_output,
    seen,
)
from core.transcripts.sessions import (
    assistant,
    call,
    claude_code,
    hand_off,
    jsonl,
    line,
    opened,
    person,
    result,
    rollout,
    section,
    told,
)
from recall.conversations.guard import SENT_BACK
from recall.transcripts import observed as observed_module
from recall.transcripts.file_edits import FileEdit, Replacement
from recall.transcripts.model import Skipped
from recall.transcripts.observations import (
    Began,
    CommandRun,
    Compacted,
    FileEdited,
    FilesRead,
    HookText,
    InstructionFile,
    InstructionsLoaded,
    Prompt,
    RecallCalled,
    TokensUsed,
)
from recall.transcripts.script_calls import ScriptCall, read_script

HUNKS = ((" keep", "-old", "+new"),)
DENIAL = "recall denied this edit, which would break a rule of this repository."
RULES = "recall: these rules of the repository cover a.py."
CHANGE = {"file_path": "a.py", "old_string": "old", "new_string": "new"}


def commands(records):
    return [(each.command, each.outcome, each.exit) for each in seen(records, CommandRun)]


def edits(records):
    return [(each.edit.path, each.outcome) for each in seen(records, FileEdited)]


def texts(records, kind):
    return [each.text for each in seen(records, kind)]


def tokens(records):
    return [(each.input, each.output) for each in seen(records, TokensUsed)]


# Claude Code


def test_an_edit_has_what_was_asked_and_the_lines_that_changed():
    records = claude_code(call("a", "Edit", **CHANGE), result("a"))
    patch = [{"oldStart": 7, "newStart": 7, "lines": [" keep", "-old", "+new", "\\ No newline"]}]
    records[1]["toolUseResult"] = {"filePath": "/src/shop/a.py", "structuredPatch": patch}
    began, edited = seen(records)
    assert began == Began(at=1767607200, folder="/src/shop")
    assert edited.edit == FileEdit("/src/shop/a.py", replacements=(Replacement("old", "new"),))
    assert (edited.outcome, edited.recorded.hunks) == ("succeeded", HUNKS)


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        (f"PreToolUse:Edit hook error: {DENIAL}", "denied"),
        ("The user doesn't want to proceed with this tool use.", "denied"),
        ("<tool_use_error>String to replace not found</tool_use_error>", "failed"),
    ],
)
def test_an_edit_that_did_not_happen_says_why(output, outcome):
    records = claude_code(call("a", "Edit", **CHANGE), result("a", output, failed=True))
    assert [(each.outcome, each.problem) for each in seen(records, FileEdited)] == [
        (outcome, output)
    ]


def test_an_exit_code_is_given_only_where_it_is_known():
    notice = (
        "<task-notification>\n<task-id>j1</task-id>\n<status>failed</status>\n"
        '<summary>Background command "serve" failed with exit code 4</summary>'
    )
    records = claude_code(
        *(call("a", command="grep x y"), result("a")),
        *(call("b", command="make"), result("b", "Exit code 2\nno rule", failed=True)),
        *(call("c", command="serve"), result("c", "Command running in background with ID: j1.")),
        *(call("d", command="echo"), result("d", "Exit code 9 is only its output")),
        *(person(notice), call("e", command="sleep 9")),
    )
    records[1]["toolUseResult"] = {"returnCodeInterpretation": "No matches found"}
    assert commands(records) == [
        ("grep x y", "succeeded", None),
        ("make", "failed", 2),
        ("serve", "failed", 4),
        ("echo", "succeeded", 0),
        ("sleep 9", "unknown", None),
    ]


def test_a_text_that_came_while_a_call_ran_is_after_that_call():
    asked, answered = claude_code(call("a", "Edit", **CHANGE), result("a"))
    records = [asked, attachment("hook_additional_context", content=[RULES]), answered]
    assert list(map(type, seen(records))) == [Began, FileEdited, HookText]


def test_a_call_with_no_result_holds_back_only_so_much(monkeypatch):
    monkeypatch.setattr(observed_module, "_MAX_HELD", 3)
    records = claude_code(call("a", command="make"), *map(person, "abcde"), result("a"))
    assert commands(records) == [("make", "unknown", None)]


def test_loaded_instructions_tell_none_from_unknown():
    start, snapshot = (
        claude_code(person("Go")),
        attachment("prompt_snapshot", contextRendering="announced"),
    )
    listed = attachment("instructions", files=[{"path": "/src/shop/AGENTS.md", "content": "A"}])
    nested = attachment("nested_memory", path="/src/shop/b/CLAUDE.md", content={"content": "B"})

    def loaded(*records):
        return [
            (each.files, each.at_start) for each in seen([*start, *records], InstructionsLoaded)
        ]

    assert loaded() == []
    assert loaded(snapshot, snapshot) == [((), True)]
    assert loaded(listed, snapshot, nested) == [
        ((InstructionFile("/src/shop/AGENTS.md", "A"),), True),
        ((InstructionFile("/src/shop/b/CLAUDE.md", "B"),), False),
    ]


def test_hooks_and_compactions_are_not_the_person():
    records = [
        line("a", None, person(f"Stop hook feedback:\n{SENT_BACK}"), isMeta=True),
        {"type": "system", "subtype": "compact_boundary"},
        line("b", "a", person("What came before"), isCompactSummary=True),
    ]
    _, sent_back, compacted = seen(records)
    assert (sent_back.text, sent_back.sent_back, type(compacted)) == (SENT_BACK, True, Compacted)


def test_a_reply_is_counted_once_although_a_queued_message_splits_it():
    usage = {
        "id": "m1",
        "usage": {"input_tokens": 3, "cache_read_input_tokens": 7, "output_tokens": 2},
    }
    first, second = claude_code(call("a") | usage, call("b") | usage)
    assert tokens([first, attachment("queued_command", prompt="Wait"), second]) == [(10, 2)]


@pytest.mark.parametrize(
    ("after", "prompts"),
    [
        ([], ["Wait"]),
        ([queue("remove")], ["Wait"]),
        ([queue("remove", "Wait"), attachment("queued_command", prompt="Wait")], ["Wait"]),
        ([attachment("queued_command", prompt="Wait"), queue("remove", "Wait")], ["Wait"]),
        ([queue("dequeue"), line("b", "u0", person("Wait"))], ["Wait"]),
        ([queue("dequeue"), line("b", "u0", person("As expanded"))], ["As expanded"]),
        ([queue("popAll", "Wait")], []),
        ([queue("enqueue", "<task-notification>"), queue("enqueue", "/compact")], ["Wait"]),
    ],
)
def test_a_queued_message_is_there_once_unless_it_was_taken_back(after, prompts):
    records = [*claude_code(assistant("Working")), queue("enqueue", "Wait"), *after]
    assert texts(records, Prompt) == prompts


def test_records_of_requests_are_neither_skipped_nor_read_as_messages():
    kinds = ("api-request", "api-request-route", "tools-used", "call-started", "cost-state")
    blob = {"type": "api-request-blob", "message": person("Go")}
    transcript = opened([*({"type": kind} for kind in kinds), *claude_code(person("Go")), blob])
    assert (told(transcript), transcript.skipped) == ([("person", "Go")], Skipped())


@pytest.mark.parametrize(
    "name",
    ["mcp__recall__brief", "mcp__plugin_recall_recall__brief", "mcp_recall_brief", "recall_brief"],
)
def test_recalls_tools_are_known_by_each_hosts_name(name):
    [called] = seen(
        claude_code(call("a", name, files=["a.py"]), result("a", "Rules")), RecallCalled
    )
    assert (called.tool, called.arguments, called.result) == ("brief", {"files": ["a.py"]}, "Rules")


def test_a_servers_relative_path_is_no_file_of_the_repository():
    records = claude_code(call("a", "mcp__forge__create_file", path="a.py"), result("a"))
    assert edits(records) == []


# Codex

RUN_MAKE = 'text(await tools.exec_command({cmd: "make"}));'
APPLY = f"await tools.apply_patch({json.dumps(PATCH)});"


def test_a_script_that_completed_hides_neither_a_failure_nor_a_patch():
    records = [
        codex_meta(git={"commit_hash": "abc"}),
        script(APPLY + RUN_MAKE),
        patch_completed(),
        command_completed("make", 2, aggregated_output="no rule"),
        script_output(),
    ]
    began, edited, ran = seen(records)
    assert (began.commit, edited.outcome, edited.recorded.hunks) == ("abc", "succeeded", HUNKS)
    assert (ran.command, ran.exit, ran.folder) == ("make", 2, "/src/shop")
    markdown = hand_off(records)
    assert section(markdown, "Files changed") == ["- L2 `a.py` edited"]
    assert section(markdown, "Calls that failed")[:2] == [
        "- L2 exec_command `make`",
        "  > Exit code 2",
    ]


def test_calls_that_a_script_computed_are_taken_from_their_events():
    records = [
        codex_meta(),
        script("await tools.apply_patch(build()); await tools.exec_command({cmd: `cat ${f}`})"),
        patch_completed(),
        command_completed("cat b.py", 0, id="exec-2", cwd="file:///src/shop/a%20b"),
        script_output(),
    ]
    [edited], [read] = seen(records, FileEdited), seen(records, FilesRead)
    assert edited.edit == FileEdit("/src/shop/a.py", hunks=(HUNKS[0],))
    assert read.paths == ("/src/shop/a b/b.py",)


@pytest.mark.parametrize(
    ("source", "output", "outcome"),
    [
        (APPLY, script_output("{}"), "succeeded"),
        (f"const patch = `{PATCH}`\nawait tools.apply_patch(patch)", script_output(), "succeeded"),
        (f"try {{ {APPLY} }} catch {{}}", script_output(), "unknown"),
        (
            APPLY,
            script_output("Script error:\napply_patch verification failed", "failed"),
            "failed",
        ),
        (APPLY, script_output("Script error:\nTypeError: x", "failed"), "unknown"),
        (
            APPLY + RUN_MAKE,
            script_output(
                f"Script error:\nCommand blocked by PreToolUse hook: No. Command: {PATCH}", "failed"
            ),
            "denied",
        ),
    ],
)
def test_without_events_a_patch_is_read_from_the_script(source, output, outcome):
    assert edits([codex_meta(), script(source), output]) == [("/src/shop/a.py", outcome)]


def test_without_events_a_command_has_only_the_exit_code_that_was_printed():
    printed = script_output(json.dumps({"exit_code": 2, "output": ""}))
    assert commands([script(RUN_MAKE), printed]) == [("make", "failed", 2)]
    assert commands([script(RUN_MAKE), script_output()]) == [("make", "unknown", None)]


def test_a_command_can_end_after_its_script_or_never():
    start = [script(RUN_MAKE), script_output('{"session_id": 5}')]
    assert commands([*start, command_completed("make", 4)]) == [("make", "failed", 4)]
    assert commands([*start, command_completed("make", -1)]) == [("make", "unknown", None)]


def test_a_direct_call_and_its_event_are_one_command():
    asked = rollout(
        "response_item",
        type="function_call",
        name="exec_command",
        call_id="c",
        arguments='{"cmd": "make"}',
    )
    ended = command_completed("make", 4, id="c", process_id="5")

    def output(text):
        return rollout("response_item", type="function_call_output", call_id="c", output=text)

    for rest in ([ended, output("no rule")], [output("Process running with session ID 5"), ended]):
        assert commands([asked, *rest]) == [("make", "failed", 4)]


def test_codex_counts_a_reply_once_and_marks_what_hooks_added():
    usage = {"input_tokens": 10, "output_tokens": 2}
    kinds = {"content_item_kinds": ["hooks.additional_context"]}
    records = [
        rollout("world_state", full=True, state={"agents_md": {"text": "A"}}),
        codex_said(RULES, "developer", internal_chat_message_metadata_passthrough=kinds),
        rollout("token_usage_record", usage=usage),
        rollout("event_msg", type="token_count", info={"last_token_usage": usage}),
        codex_said('<hook_prompt hook_run_id="stop:1">a &lt; b</hook_prompt>'),
    ]
    loaded, added, sent_back = seen(records)
    assert (loaded.files, loaded.at_start) == ((InstructionFile("", "A"),), True)
    assert (added.text, sent_back.text, sent_back.sent_back) == (RULES, "a < b", True)
    assert tokens(records) == [(10, 2)]


def test_a_forked_subagent_does_not_repeat_its_parents_calls():
    records = [
        codex_meta(subagent_history_start_ordinal=2),
        script(APPLY),
        script(RUN_MAKE, "c2"),
    ]
    numbered = [record | {"ordinal": number} for number, record in enumerate(records)]
    assert (edits(numbered), len(commands(numbered))) == ([], 1)


@given(
    st.recursive(
        st.text() | st.booleans() | st.integers(-999, 999),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
        max_leaves=8,
    )
)
def test_any_json_is_read_back_from_a_script(value):
    found = read_script(f"text(await tools.f({json.dumps(value)}));")
    assert found == ((ScriptCall("f", value),), True)


@pytest.mark.parametrize(
    "source",
    ['// tools.f("a")', 'text("tools.f(1)")', 'tools.f("a" + b)', "tools.f(`${a}`)", 'tools.f("a'],
)
def test_what_is_no_call_with_a_literal_is_not_taken_for_one(source):
    assert read_script(source).calls == ()


# Gemini CLI


def gemini_shell(message_id, output, **more):
    wrapped = {"output": f"<untrusted_context>\n{output}\n</untrusted_context>"}
    return gemini_call(message_id, "run_shell_command", {"command": message_id}, wrapped, **more)


def test_a_gemini_call_is_read_once_with_the_exit_code_in_its_output():
    records = [
        gemini_header(),
        *gemini_shell("a", "Output: no rule\nExit Code: 2\nProcess Group PGID: 7"),
        *gemini_shell("b", "Output: Exit Code: 5\nis its output\nProcess Group PGID: 7"),
        *gemini_shell("c", "Output: (empty)\nSignal: 9\nProcess Group PGID: 7"),
        *gemini_shell("d", "Command is running in background. PID: 7."),
        *gemini_shell("e", "")[:3],
    ]
    unknown = [(name, "unknown", None) for name in "cde"]
    assert commands(records) == [("a", "failed", 2), ("b", "succeeded", 0), *unknown]
    assert tokens(records) == [(100, 7)] * 5
    transcript = opened(records)
    assert (len(told(transcript)), transcript.skipped) == (9, Skipped())


def test_gemini_puts_instructions_and_hooks_texts_into_messages_and_results():
    def loaded(path):
        return f"--- Context from: {path} ---\nA\n--- End of Context from: {path} ---"

    context = f"<session_context>\n- **Workspace Directories:**\n  - /s\n{loaded('/s/GEMINI.md')}"
    output = (
        f"x\n\n--- Newly Discovered Project Context ---\n{loaded('/s/b/GEMINI.md')}"
        "\n\n<hook_context>a &lt; b</hook_context>"
    )
    records = [
        gemini_header(),
        gemini_said("1", context),
        gemini_said(
            "2", "Go", f"<hook_context>{RULES}</hook_context>", displayContent=[{"text": "Go"}]
        ),
        *gemini_call("3", "read_file", {"file_path": "b/c.py"}, {"output": output}),
        gemini_said("4", SENT_BACK),
    ]
    assert texts(records, Prompt) == ["Go"]
    assert texts(records, HookText) == [RULES, "a < b", SENT_BACK]
    assert seen(records, FilesRead)[0].paths == ("/s/b/c.py",)
    assert [(each.files, each.at_start) for each in seen(records, InstructionsLoaded)] == [
        ((InstructionFile("/s/GEMINI.md", "A"),), True),
        ((InstructionFile("/s/b/GEMINI.md", "A"),), False),
    ]


def test_geminis_edits_are_told_from_its_denials():
    shown = {"fileDiff": f"--- a.py\n+++ a.py\n{DIFF}", "filePath": "a.py"}
    records = [
        gemini_header(),
        *gemini_call(
            "1", "replace", CHANGE, {"error": f"Tool execution blocked: {DENIAL}"}, "error"
        ),
        *gemini_call(
            "2",
            "replace",
            CHANGE,
            {"error": "[Operation Cancelled] Reason: User denied execution."},
            "cancelled",
        ),
        *gemini_call("3", "replace", CHANGE, {"error": "Could not find it"}, "error"),
        *gemini_call("4", "replace", CHANGE, {"output": "Done"}, resultDisplay=shown),
    ]
    assert [outcome for _, outcome in edits(records)] == ["denied", "denied", "failed", "succeeded"]
    assert seen(records, FileEdited)[3].recorded.hunks == HUNKS


def test_geminis_summary_and_rewound_prompts_are_not_what_the_person_asks():
    thanks = {
        "id": "4",
        "type": "gemini",
        "content": [{"text": "Got it. Thanks for the additional context!"}],
    }
    records = [
        *(
            gemini_header(),
            gemini_said("1", "Keep"),
            gemini_said("2", "Undone"),
            {"$rewindTo": "2"},
        ),
        *(gemini_said("3", "Summary"), thanks),
    ]
    assert told(opened(records)) == [("person", "Keep"), ("injected", "Summary")]
    assert len(seen(records, Compacted)) == 1


# opencode


def test_opencodes_parts_are_read_from_an_export():
    change = {"filePath": "/s/a.py", "oldString": "old", "newString": "new"}
    read = (
        f"x\n<system-reminder>\nInstructions from: /s/b/AGENTS.md\nA\n</system-reminder>\n\n{RULES}"
    )
    reply = opencode_message(
        "assistant",
        opencode_tool(
            "read", {"filePath": "/s/b/c.py"}, output=read, metadata={"loaded": ["/s/b/AGENTS.md"]}
        ),
        opencode_tool("edit", change, "error", error=DENIAL),
        opencode_tool("edit", change, metadata={"filediff": {"file": "/s/a.py", "patch": DIFF}}),
        opencode_tool("bash", {"command": "make"}, metadata={"exit": 2}),
        opencode_tool("bash", {"command": "sleep 999"}, metadata={"exit": None}),
        opencode_tool("bash", {"command": "serve"}, "running"),
        {
            "type": "step-finish",
            "tokens": {"input": 3, "output": 1, "reasoning": 1, "cache": {"read": 7}},
        },
    )
    asked = opencode_message("user", opencode_text("Go"), opencode_text(RULES, synthetic=True))
    summary = opencode_message("assistant", opencode_text("So far"), summary=True, finish="stop")
    export = json.dumps({"info": {"id": "ses_1"}, "messages": [asked, reply, summary]}, indent=2)
    assert (texts(export, Prompt), texts(export, HookText)) == (["Go"], [RULES, RULES])
    assert edits(export) == [("/s/a.py", "denied"), ("/s/a.py", "succeeded")]
    assert seen(export, FileEdited)[1].recorded.hunks == HUNKS
    assert commands(export) == [
        ("make", "failed", 2),
        ("sleep 999", "unknown", None),
        ("serve", "unknown", None),
    ]
    [loaded] = seen(export, InstructionsLoaded)
    assert (loaded.files, loaded.at_start) == ((InstructionFile("/s/b/AGENTS.md", "A"),), False)
    assert (tokens(export), len(seen(export, Compacted))) == ([(10, 2)], 1)


# Any host

FAILING = {
    "claude": claude_code(person("Go"), call("a", command="a"), result("a", "Exit code 2", True)),
    "codex": [
        codex_meta(),
        script("tools.exec_command({cmd: 'a'})"),
        command_completed("a", 2),
        script_output(),
    ],
    "gemini": [gemini_header(), *gemini_shell("a", "Output: x\nExit Code: 2")],
    "opencode": [
        opencode_message("user"),
        opencode_message(
            "assistant", opencode_tool("bash", {"command": "a"}, metadata={"exit": 2})
        ),
    ],
}


@pytest.mark.parametrize("host", FAILING)
@given(data=st.data())
def test_a_transcript_cut_anywhere_never_makes_a_failure_a_success(host, data):
    text = jsonl(FAILING[host])
    cut = data.draw(st.integers(text.index("\n"), len(text)))
    assert commands(text) == [("a", "failed", 2)]
    assert commands(text[:cut]) in ([], [("a", "unknown", None)], [("a", "failed", 2)])
