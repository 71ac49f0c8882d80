import pytest


def spans(result):
    return [tuple(window["messages"]) for window in result.json["windows"]]


def ask(talk, command, *flags):
    return talk.distill("--model-command", command, "--json", *flags)


def test_a_long_transcript_is_taken_in_windows_that_overlap(model, talk):
    talk.go_on(25)
    result = ask(talk, model.saying([talk.op()], []))
    assert spans(result) == [(1, 14), (14, 24), (24, 29)] and "window 3 of 3" in result.err
    assert "(Messages before 14 are left out.)" in model.prompts[1]
    assert "awaits review | preference | Install with pnpm" in model.prompts[1]


def test_a_rerun_goes_on_from_the_window_that_failed(memories, model, talk):
    talk.go_on(25)
    failed = ask(talk, model.saying([talk.op()], 3))
    assert failed.status == 1 and "Earlier windows are kept" in failed.err
    assert len(memories.snapshot.proposals) == 1
    assert spans(ask(talk, model.saying([]))) == [(14, 24), (24, 29)]


def test_a_run_can_be_limited(model, talk):
    talk.go_on(25)
    assert "2 windows left" in talk.distill("--model-command", model.saying([]), "--windows", 1).out
    assert spans(ask(talk, model.saying([]), "--windows", 1)) == [(14, 24)]


def test_only_new_messages_are_sent_whatever_the_files_name(model, talk):
    command = model.saying([])
    ask(talk, command)
    talk.path = talk.path.rename(talk.path.with_name("moved.jsonl"))
    assert "Nothing is new" in talk.distill("--model-command", command).out
    assert len(model.prompts) == 1
    talk.say("user", "And pin the version.")
    assert spans(ask(talk, command)) == [(1, 5)]


def test_a_rewritten_transcript_is_read_from_its_start(model, talk):
    ask(talk, model.saying([]))
    talk.path.write_text(talk.path.read_text().replace("lodash", "dayjs"))
    assert spans(ask(talk, model.saying([]))) == [(1, 4)]


def test_again_starts_over_and_a_rerun_goes_on_from_there(model, talk):
    talk.go_on(25)
    ask(talk, model.saying([]))
    assert spans(ask(talk, model.saying([]), "--again", "--windows", 1)) == [(1, 14)]
    assert spans(ask(talk, model.saying([]))) == [(14, 24), (24, 29)]


def test_prompts_and_replies_by_hand_walk_through_the_windows(talk):
    talk.go_on(25)
    for left, span in zip((3, 2, 1), ([1, 14], [14, 24], [24, 29]), strict=True):
        shown = talk.distill("--print-prompt", "--json").json
        assert (shown["messages"], shown["windows_left"]) == (span, left)
        assert talk.window()["messages"] == span
    assert "nothing new" in talk.distill("--print-prompt").err


def test_reading_a_reply_twice_passes_over_no_window(talk):
    talk.go_on(25)
    talk.distill("--print-prompt")
    for _ in range(2):
        assert talk.reply([talk.op()], "--json").json["windows_left"] == 2
    assert talk.distill("--print-prompt", "--json").json["messages"] == [14, 24]


def test_messages_after_a_printed_prompt_are_still_to_do(talk):
    talk.distill("--print-prompt")
    talk.say("user", "And pin the version.")
    result = talk.reply([], "--json")
    assert spans(result) == [(1, 4)] and result.json["windows_left"] == 1


def test_a_reply_can_be_piped_in(repo, talk):
    result = repo.spawn("memory", "distill", talk.path, "--reply", "-", input="[]")
    assert result.status == 0 and "nothing to remember" in result.out


def test_a_torn_line_is_reported_and_the_rest_is_used(talk):
    talk.path.write_text(talk.path.read_text() + '{"role": "us')
    result = talk.reply([talk.op()])
    assert "talk.jsonl:5: passed over 1 line" in result.err and "1 proposal" in result.out


def test_broken_progress_says_how_to_mend_it(repo, talk):
    repo.write(".agent-loop/memory/local/progress.json", "{")
    result = talk.reply([])
    assert result.status == 1 and "progress.json" in result.err and "Delete it" in result.err


@pytest.mark.parametrize("text", ["", "Just words.", '{"role": "system", "content": "Be brief."}'])
def test_a_file_without_messages_asks_no_model(model, talk, text):
    talk.path.write_text(text)
    result = ask(talk, model.saying([]))
    assert result.status == 1 and "talk.jsonl" in result.err and not model.prompts
