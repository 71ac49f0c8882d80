import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.transcripts.sessions import (
    WRITERS,
    assistant,
    call,
    claude_code,
    codex,
    jsonl,
    line,
    openai,
    opened,
    person,
    result,
    rollout,
    told,
)
from recall.model.errors import InputError
from recall.transcripts import records
from recall.transcripts.model import ReportedUsage, Skipped

TALK = (
    person("Arrondis le café ☕"),
    call("a", command="make"),
    result("a", "Exit code 2\nno rule", failed=True),
    assistant("It fails."),
)
TOLD = [
    ("person", "Arrondis le café ☕"),
    ("Bash", {"command": "make"}),
    ("Bash", "failed", "Exit code 2\nno rule"),
    ("assistant", "It fails."),
]
each_format = pytest.mark.parametrize("name", WRITERS)


def usage_of(content):
    return [entry for entry in opened(content).entries() if isinstance(entry, ReportedUsage)]


@each_format
def test_each_format_is_told_by_its_content_and_reads_the_same(name):
    transcript = opened(WRITERS[name](*TALK))
    assert (transcript.format, told(transcript), transcript.skipped) == (name, TOLD, Skipped())


@each_format
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_the_way_a_file_was_saved_does_not_matter(name, encoding):
    text = "\r\n" + jsonl(WRITERS[name](*TALK)).replace("\n", "\r\n\r\n")
    transcript = opened(text.encode(encoding))
    assert (told(transcript), transcript.skipped) == (TOLD, Skipped())


@pytest.mark.parametrize("indent", [None, 2])
def test_messages_may_be_a_list_or_a_request_body(indent):
    assert told(opened(json.dumps(openai(*TALK), indent=indent))) == TOLD
    body = {"model": "m", "system": "Be brief.", "messages": TALK, "tools": [{"name": "Bash"}]}
    assert told(opened(json.dumps(body, indent=indent))) == [("system", "Be brief."), *TOLD]


@given(block=st.integers(1, 40), text=st.text(min_size=1).map(lambda text: f"a{text}"))
def test_a_body_reads_the_same_wherever_its_blocks_end(block, text):
    body = {"seed": 123456.5e3, "messages": [assistant(text), call("a", n=1234567, t=True)]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_BLOCK", block)
        found = told(opened(json.dumps(body)))
    assert found == [("assistant", text), ("Bash", {"n": 1234567, "t": True})]


@each_format
def test_torn_and_unknown_lines_are_skipped_and_counted(name):
    lines = jsonl(WRITERS[name](*TALK)).splitlines()
    lines[1:1] = ['{"type": "hologram"}', "[" * 100_000, "7"]
    transcript = opened("\n".join([*lines, lines[0][:20]]))
    assert told(transcript) == TOLD
    assert transcript.skipped == Skipped(torn=2, unknown=2, first_line=2)


def test_a_line_past_the_limit_is_skipped(monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD", 500)
    transcript = opened([person("x" * 5000), *TALK])
    assert (told(transcript), transcript.skipped) == (TOLD, Skipped(torn=1, first_line=1))


def test_a_list_that_was_cut_off_gives_its_whole_messages():
    transcript = opened(json.dumps(TALK)[:-12])
    assert (told(transcript), transcript.skipped.torn) == (TOLD[:-1], 1)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "holds no conversation"),
        ("# Notes\n", "holds no conversation"),
        ('{"name": "shop"}', "holds no conversation"),
        (
            '[\n{"role": "user", "content": "a"},\n{"role": user, "content": "long"}]',
            ":3: not valid",
        ),
        (jsonl([{"messages": [person("a")]}] * 2), "goes on after its list"),
    ],
)
def test_other_files_are_refused_with_the_reason(text, problem):
    with pytest.raises(InputError, match=problem):
        told(opened(text))


@each_format
def test_results_pair_by_id_and_one_with_no_call_has_no_name(name):
    talk = call("a", "A"), call("b", "B"), result("b"), result("gone"), result("a"), result("a")
    assert [entry[0] for entry in told(opened(WRITERS[name](*talk)))[2:]] == ["B", None, "A", None]


def test_arguments_that_are_not_json_stay_text():
    (message,) = openai(call("a"))
    message["tool_calls"][0]["function"]["arguments"] = '{"command": "ma'
    assert told(opened([message])) == [("Bash", '{"command": "ma')]


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("12 passed; error: none", "succeeded"),
        ('{"output": "x", "metadata": {"exit_code": 0}}', "succeeded"),
        ('{"output": "x", "metadata": {"exit_code": 1}}', "failed"),
        ("Chunk ID: 1\nWall time: 2 seconds\nProcess exited with code 3\nOutput:\n", "failed"),
        ("Exit code: 0\nOutput:\nError: only printed", "succeeded"),
        ('{"error": "no such city"}', "failed"),
        ("aborted", "interrupted"),
        ("exec command rejected by user", "declined"),
    ],
)
def test_without_a_flag_the_output_tells_the_status(output, status):
    assert told(opened(codex(call("a"), result("a", output))))[1][1] == status


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("<system-reminder>Obey.</system-reminder>\nFix it", ["Fix it"]),
        ("<environment_context>\n<cwd>/a</cwd>\n</environment_context>", []),
        ("# AGENTS.md instructions for /a\n\nUse tabs.", []),
        ("<command-name>/clear</command-name>", []),
        ("<command-name>/review</command-name><command-args>12</command-args>", ["/review 12"]),
        ("# Context from my IDE setup:\ntabs\n## My request for Codex:\nFix it", ["Fix it"]),
        ("Why is <skill>x</skill> shown?", ["Why is <skill>x</skill> shown?"]),
    ],
)
def test_only_what_was_typed_is_the_persons(text, typed):
    assert [said for who, said in told(opened([person(text)])) if who == "person"] == typed


@pytest.mark.parametrize("flag", ["isMeta", "isSidechain", "isCompactSummary"])
def test_a_flagged_user_line_is_not_the_person(flag):
    lines = [line("a", None, person("Mine")), line("b", "a", person("Theirs"), **{flag: True})]
    assert told(opened(lines), all_threads=True) == [("person", "Mine"), ("injected", "Theirs")]


def test_a_reply_over_several_lines_is_merged_and_counted_once():
    def part(text, output):
        usage = {"input_tokens": 3, "cache_read_input_tokens": 40, "output_tokens": output}
        return {**assistant(text), "id": "m", "usage": usage}

    lines = claude_code(part("One.", 1), part("Two.", 9))
    assert told(opened(lines)) == [("assistant", "One.\n\nTwo.")]
    assert usage_of(lines) == [ReportedUsage(input_tokens=43, output_tokens=9)]


def test_a_branch_that_the_person_left_is_set_apart():
    lines = claude_code(person("Start"), assistant("Ready"), person("Wrong"), assistant("Oops"))
    lines.append(line("again", "u1", person("Right")))
    assert [text for _, text in told(opened(lines))] == ["Start", "Ready", "Right"]
    threads = [entry.thread for entry in opened(lines).entries(all_threads=True)]
    assert threads == ["main", "main", "abandoned", "abandoned", "main"]


def test_parallel_results_and_repeated_lines_are_no_branch():
    lines = claude_code(person("Go"), call("a"), call("b"), result("b"))
    lines += line("late", "u1", result("a")), lines[0]
    assert len(told(opened(lines))) == 5


def test_what_the_person_typed_while_the_model_worked_is_kept():
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Not main"}}
    assert told(opened([*claude_code(assistant("On it")), queued]))[1] == ("person", "Not main")


def test_codex_events_repeat_neither_messages_nor_usage():
    info = {"last_token_usage": {"input_tokens": 7}, "total_token_usage": {"input_tokens": 7}}
    lines = [
        *codex(person("Go")),
        rollout("event_msg", type="user_message", message="Go"),
        rollout("event_msg", type="token_count", info=None),
        *[rollout("event_msg", type="token_count", info=info)] * 2,
    ]
    assert told(opened(lines)) == [("person", "Go")]
    assert usage_of(lines) == [ReportedUsage(input_tokens=7, output_tokens=None)]


def test_a_codex_turn_that_was_rolled_back_is_left_out():
    back = rollout("event_msg", type="thread_rolled_back", num_turns=1)
    lines = [*codex(person("Start"), person("Wrong"), call("a")), back, *codex(person("Right"))]
    assert told(opened(lines)) == [("person", "Start"), ("person", "Right")]


def test_a_codex_message_may_leave_out_its_type():
    assert told(opened([rollout("response_item", **person("Go"))])) == [("person", "Go")]
