"""The readers of transcripts know recall's texts by their first words, so the two must agree."""

from recall.transcripts.recall_texts import is_added_text, is_recall_denial, is_sent_back


def test_what_the_hooks_say_is_known_again_in_a_transcript(web, agent):
    assert is_added_text(agent.subagent().read("src/a.ts"))
    assert is_recall_denial(agent.write("src/c.ts", "console.log(1)\n"))
    web.rule("todo", "No notes.", forbid="TODO")
    agent.write("src/c.ts", "// TODO\n")
    assert is_added_text(agent.added)
    agent.shell("generate", lambda: web.write("src/d.ts", "console.log(1)\n"))
    assert is_sent_back(agent.stop())
