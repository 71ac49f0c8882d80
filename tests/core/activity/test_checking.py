import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_sessions import Session
from recall.activity.account import Change
from recall.activity.model import Violation
from recall.activity.net_edits import replayed
from recall.activity.shell_edits import shell_edits
from recall.checks.added_lines import LineChanges
from support import needs_ast_grep

CLEAN = ("src/a.ts", "a = 1", "a = 2")
BAD = ("src/a.ts", "a = 1", "a = 1\nconsole.log(a)")
BY_SHELL = "export const a = 1\nconsole.log('old')\nconsole.log(9)\n"


@pytest.fixture
def lenient(web):
    """The rule only warns, so that the hooks let the agent break it."""
    web.rule("logging", "Log through traceLog.", paths="src/**", forbid=r"console\.log\(")
    web.commit()
    return web


def test_a_line_that_was_there_already_breaks_nothing(lenient, any_source):
    session = Session(lenient, **any_source).edit(*CLEAN).stop()
    assert session.rule("logging").check == "held"


def test_an_added_line_is_broken_with_its_place(lenient, any_source):
    session = Session(lenient, **any_source).edit(*BAD).stop()
    lenient.write("src/a.ts", "A person has rewritten it since.\n")
    rule = session.rule("logging")
    assert rule.check == "broken"
    assert rule.violations == (Violation("src/a.ts", 2, r"the line matches `console\.log\(`"),)


def test_a_line_that_is_added_and_then_removed_is_not_broken(lenient, any_source):
    session = Session(lenient, **any_source).edit("src/a.ts", "a = 1", "a = 2; console.log(a)")
    assert session.edit("src/a.ts", "; console.log(a)", "").stop().rule("logging").check == "held"


def test_a_line_that_moves_to_another_file_is_not_added(lenient, any_source):
    session = Session(lenient, **any_source).edit("src/a.ts", "console.log('old')\n", "")
    assert session.write("src/c.ts", "console.log('old')\n").stop().rule("logging").check == "held"


def test_a_file_that_is_written_whole_keeps_its_old_lines(lenient, any_source):
    session = Session(lenient, **any_source).write("src/a.ts", "console.log('old')\nlet b\n")
    assert session.stop().rule("logging").check == "held"


def test_an_edit_of_uncommitted_text_is_checked_without_a_line_number(lenient):
    lenient.write("src/draft.ts", "let b\nlet c\n")
    rule = Session(lenient).edit("src/draft.ts", "let c", "console.log(c)").rule("logging")
    assert [(each.file, each.line) for each in rule.violations] == [("src/draft.ts", None)]


def test_an_edit_that_failed_did_not_happen(lenient):
    session = Session(lenient).prompt().edit(*BAD, error="String to replace not found")
    assert (session.conversation.edited, session.conversation.rules) == ((), ())


def test_an_edit_without_a_result_may_have_happened(lenient):
    lenient.write("src/c.ts", "let c\n")
    session = Session(lenient).edit(*CLEAN).edit("src/c.ts", "let c", "console.log(1)", ends=False)
    assert session.conversation.edited == ("src/a.ts",)
    assert session.rule("logging").check == "not_checked"


def test_a_denied_edit_that_is_put_right_is_stopped(web, with_hooks):
    session = Session(web, **with_hooks).read("src/a.ts").edit(*BAD).edit(*CLEAN)
    assert session.facts("logging") == ("recall", "stopped")  # While the turn still runs.
    assert session.stop().facts("logging") == ("recall", "stopped")


def test_a_denied_edit_that_is_given_up_is_stopped(web, with_hooks):
    session = Session(web, **with_hooks).edit(*BAD).stop()
    assert (session.conversation.edited, session.rule("logging").check) == ((), "stopped")


def test_a_denial_is_known_from_the_transcript_alone(web):
    session = Session(web, hooks=True).edit(*BAD).edit(*CLEAN)
    next(web.root.rglob("record.jsonl")).unlink()
    assert session.facts("logging") == ("recall", "stopped")
    session.hooks = False
    assert session.run("git apply mine.patch").rule("logging").check == "not_checked"


@pytest.mark.parametrize("mend", ["edit", "git"])
def test_a_shell_edit_is_broken_until_the_agent_mends_it(web, with_hooks, mend):
    session = Session(web, **with_hooks).start()
    session.run("./generate.sh", effect=lambda: web.write("src/a.ts", BY_SHELL)).stop()
    assert session.rule("logging").check == "broken"
    if mend == "edit":
        session.edit("src/a.ts", "console.log(9)", "traceLog(9)")
    else:
        session.run("git checkout src/a.ts", effect=lambda: web.git("checkout", "src/a.ts"))
    assert session.stop().rule("logging").check == "stopped"


def test_a_person_who_mends_the_line_does_not_clear_the_agent(lenient, with_hooks):
    session = Session(lenient, **with_hooks).prompt().edit(*BAD).stop()
    lenient.git("checkout", "src/a.ts")
    session.prompt("Now rename the exports of tools/b.ts").edit("tools/b.ts", "{}", "{ b }").stop()
    assert session.rule("logging").check == "broken"


def test_the_hooks_alone_cannot_check_code_that_is_gone(lenient):
    session = Session(lenient, hooks=True, transcript=False).edit(*BAD)
    lenient.write("src/a.ts", "Rewritten before the turn ended.\n")
    rule = session.rule("logging")
    assert rule.check == "not_checked"
    assert rule.check_note == "for src/a.ts, the record does not have the text of the edit"


def test_a_check_that_has_changed_since_is_run_again(lenient, with_hooks):
    session = Session(lenient, **with_hooks).edit(*CLEAN).stop()
    lenient.rule("logging", paths="src/**", forbid="= 2")
    assert session.rule("logging").check == "broken"


def test_the_record_keeps_no_code_and_no_result_twice(web):
    session = Session(web, hooks=True, transcript=False).start()
    session.edit("src/a.ts", "a = 1", "console.log(privateName)")
    session.run("./make.sh", effect=lambda: web.write("src/a.ts", "console.log(privateName)\n"))
    for _ in range(5):
        session.stop()
    text = next(web.root.rglob("record.jsonl")).read_text()
    kinds = Counter(json.loads(line)["event"] for line in text.split("\n") if line)
    assert "privateName" not in text
    assert (kinds["denied"], kinds["sentback"], kinds["checked"]) == (1, 2, 3)


@pytest.mark.parametrize(
    "command",
    ["sed -i 's/a/b/' src/a.ts", "cd src && echo x >> a.ts", "git checkout .", "cp x src/a.ts"],
)
def test_with_no_hooks_a_shell_edit_is_not_checked(lenient, command):
    assert Session(lenient).edit(*BAD).run(command).rule("logging").check == "not_checked"


def test_a_file_that_a_command_plainly_writes_counts_as_edited(lenient):
    lenient.write(".gitignore", "*.log\n")
    session = Session(lenient).run("cat > src/c.ts <<EOF\na > b.ts\nEOF").run("make > out.log 2>&1")
    session.run("echo x > /dev/null").run("echo x > src/d.ts", exit=1)
    assert session.conversation.edited == ("src/c.ts",)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("make test 2>&1 | tee out.txt", [("/r/out.txt", True)]),
        ("grep '>' a.py; git diff; git checkout -b topic; sed -n 1,5p a.py", []),
        ("sed -i -e s/a/b/ -e s/c/d/ a.py b.py", [("/r/a.py", True), ("/r/b.py", True)]),
        ("git stash && pytest; git stash pop", []),
        ("git reset --hard", [("*", False)]),
        ("rm -rf build; rm a.py", [("/r/build", False), ("/r/a.py", True)]),
        ("echo x >src/$NAME.py", [("/r/src/*.py", False)]),
        ("python - <<EOF\nopen('a.py', 'w')\nEOF", [("/r/a.py", False)]),
    ],
)
def test_which_files_a_command_writes(command, expected):
    assert [(edit.path, edit.is_sure) for edit in shell_edits(command, "/r")] == expected


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([], "broken"),
        ([("make test", 0)], "held"),
        ([("make test", 2)], "broken"),
        ([("make test", 2), ("cd . && make test", 0)], "held"),
        ([("make test | tail", 0)], "not_checked"),
    ],
)
def test_must_run_counts_after_the_last_edit(web, any_source, commands, expected):
    web.rule("tests", paths="src/**", must_run="make test")
    session = Session(web, **any_source).read("src/a.ts").run("make test").edit(*CLEAN)
    for command, status in commands:
        session.run(command, status)
    assert session.edit("tools/b.ts", "{}", "{ b }").rule("tests").check == expected


def test_a_forbidden_command_is_broken_or_stopped_with_no_edit(web, any_source):
    web.rule("force", level="error", forbid_command="push.*--force")
    session = Session(web, **any_source).run("git push --force")
    assert session.rule("force").check == ("stopped" if session.hooks else "broken")
    assert len(session.conversation.commands) == (not session.hooks)


def test_protect_lets_a_new_file_pass(web, any_source):
    web.rule("frozen", paths="tools/**", protect=True)
    session = Session(web, **any_source).write("tools/c.ts", "1\n").edit("tools/c.ts", "1", "2")
    assert session.stop().rule("frozen").check == "held"
    assert session.edit("tools/b.ts", "{}", "{ b }").stop().rule("frozen").check == "broken"


def test_protect_cannot_tell_of_a_file_that_a_command_may_have_made(web, any_source):
    web.rule("frozen", paths="tools/**", protect=True)
    session = Session(web, **any_source).start()
    session.run("./new-tool.sh", effect=lambda: web.write("tools/c.ts", "1\n"))
    rule = session.edit("tools/c.ts", "1", "2").stop().rule("frozen")
    assert rule.check == ("held" if session.hooks else "not_checked")
    assert session.hooks or "tools/c.ts was not committed at the start" in rule.check_note


def test_a_removal_that_may_not_have_run_breaks_nothing(web):
    web.rule("frozen", paths="tools/**", protect=True)
    session = Session(web).run("false && rm tools/b.ts; echo done")
    assert (session.conversation.edited, session.conversation.rules) == ((), ())
    assert session.run("true && rm tools/b.ts").rule("frozen").check == "broken"


@pytest.mark.parametrize(
    ("command", "certain"),
    [
        ("rm a; rm b && rm c", "abc"),
        ("rm a && rm b\nrm c\n", "ac"),
        ("rm a &&\n  rm b  # done", "ab"),
        ("rm a && \\\n  rm b", "ab"),
        ("rm a || rm b", "a"),
        ("rm a && rm b &", "a"),
        ("make | tee a && make | tee b; ls", "a"),
        ("mkdir d && cat > a <<EOF\nx; y\nEOF", "a"),
        ("date && echo $(date) > a", "a"),
        ("rm a; if false; then rm b; fi", "a"),
        ("for x in $NONE; do\n rm a\ndone", ""),
        ("false && (ls; rm a); ls", ""),
        ("f() { ls; rm a; }", ""),
        ("test -f x || exit 0; rm a", ""),
    ],
)
def test_which_steps_a_status_of_zero_proves(command, certain):
    edits = shell_edits(command, "/r")
    assert edits and "".join(e.path[-1] for e in edits if not e.is_conditional) == certain


def test_change_with_is_in_doubt_if_a_command_may_have_made_the_partner(web):
    web.rule("log", paths="src/**", change_with="CHANGES.md")
    session = Session(web).edit(*CLEAN).run("ls")
    assert session.rule("/log").check == "broken"
    assert session.run("make changes").rule("/log").check == "not_checked"
    assert session.write("CHANGES.md", "Two.\n").rule("/log").check == "held"


def test_the_result_goes_to_the_section_that_a_check_enforces(shop):
    shop.rule("throws", "", enforces="rule:AGENTS.md#errors", forbid="new Error")
    session = Session(shop).loads("AGENTS.md").edit("src/a.ts", "a = 1", "a = new Error()")
    assert session.facts("#errors") == ("host", "broken")


def test_an_invalid_rule_is_not_checked(web):
    web.rule("odd", paths="src/**", forbid="(")
    rule = Session(web).edit(*CLEAN).rule("odd")
    assert (rule.check, rule.check_note) == ("not_checked", "its rule file is invalid")


@needs_ast_grep
def test_a_code_pattern_sees_the_text_around_an_edit(web, any_source):
    web.rule("alerts", paths="src/**", forbid_code={"pattern": "alert($$$)"})
    web.write("src/c.ts", "/*\nnotes\n*/\nlet c\n")
    web.commit()
    session = Session(web, **any_source).read("src/c.ts").edit("src/c.ts", "notes", "alert(1)")
    assert session.stop().rule("alerts").check == "held"
    assert session.edit("src/c.ts", "let c", "alert(2)").stop().rule("alerts").check == "broken"


def test_a_renamed_file_keeps_the_lines_that_the_agent_gave_it(lenient):
    patch = "*** Begin Patch\n*** Update File: src/a.ts\n*** Move to: src/z.ts\n*** End Patch"
    clean, bad = Session(lenient, "clean"), Session(lenient, "bad").edit(*BAD)
    for session in (clean, bad):
        session.call("apply_patch", {"input": patch})
    assert clean.conversation.edited == ("src/a.ts", "src/z.ts")
    assert clean.rule("logging").check == "held"
    assert [each.file for each in bad.rule("logging").violations] == ["src/z.ts"]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 3), st.integers(0, 3)), max_size=8))
def test_edits_gain_the_same_lines_whether_or_not_the_file_is_known(steps):
    lines = [f"<old {n}>\n" for n in range(30)]
    start, changes = "".join(lines), []
    for number, (at, removed, added) in enumerate(steps):
        at %= len(lines)
        new = [f"<new {number}.{n}>\n" for n in range(added)]
        changes.append(Change(replacements=(("".join(lines[at : at + removed]), "".join(new)),)))
        lines[at : at + removed] = new
    whole, pieces = replayed(start, changes), replayed(None, changes)
    assert (whole.after, whole.is_whole) == ("".join(lines), True)
    assert LineChanges(pieces.before, pieces.after).gained == LineChanges(start, whole.after).gained
