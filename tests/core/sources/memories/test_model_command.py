import json
import os
import shlex
import signal
import subprocess

import pytest

from recall_workbench.user_config import config_path
from support import RECALL

posix = pytest.mark.skipif(os.name == "nt", reason="needs executable scripts and signals")


def configure(text, encoding="utf-8"):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_bytes(text.encode(encoding))


def test_the_prompt_goes_to_the_command_and_its_answer_is_stored(memories, model, talk):
    expected = talk.distill("--print-prompt").out
    result = talk.distill("--model-command", model.saying([talk.op()]))
    assert result.status == 0 and model.prompts == [expected]
    assert len(memories.snapshot.proposals) == 1 and not memories.titles


def test_a_bad_reply_gets_one_repair(model, talk):
    command = model.saying("Happy to help!", [talk.op()])
    (window,) = talk.distill("--model-command", command, "--json").json["windows"]
    first, second = model.prompts
    assert window["repaired"] and len(window["proposals"]) == 1
    assert second.startswith(first) and "| Happy to help!" in second


def test_prose_twice_is_an_error(repo, model, talk):
    result = talk.distill("--model-command", model.saying("Happy to help!"))
    assert result.status == 1 and 'it starts "Happy to help!"' in result.err
    assert len(model.prompts) == 2 and not (repo.root / ".agent-loop").exists()


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("print(OPS); sys.exit('Not logged in')", "failed with status 1: Not logged in"),
        ("print(OPS, flush=True); time.sleep(600)", "gave no answer in 1 s"),
        ("while True: print('y' * 10000)", "more than the limit of 1 MiB"),
        ("pass", "its reply is empty"),
        ("sys.stdout.buffer.write(bytes(range(256)))", "is not a JSON array"),
        ("print(OPS[:-9])", "asked twice for a JSON array"),
    ],
)
def test_a_command_that_fails_stores_nothing(repo, model, talk, code, said):
    command = model.running(code.replace("OPS", repr(json.dumps([talk.op()]))))
    result = talk.distill("--model-command", command, "--timeout", 1 if "sleep" in code else 60)
    assert (result.status, result.out) == (1, "")
    assert said in result.err and "Nothing was stored" in result.err
    assert not (repo.root / ".agent-loop").exists()


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("no-such-model -p", "no-such-model was not found"),
        (" ", "is empty"),
        ("llm 'open", "open quote"),
        ("llm | jq .", "without a shell"),
    ],
)
def test_a_command_that_cannot_run_is_named(talk, command, said):
    result = talk.distill("--model-command", command)
    assert result.status == 1 and said in result.err


def test_it_runs_without_a_shell_in_an_empty_folder(model, talk):
    command = model.running("sys.exit(repr([sys.argv[1:], os.listdir()]))")
    result = talk.distill("--model-command", f"{command} $HOME * 'a b'")
    assert "[['$HOME', '*', 'a b'], []]" in result.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_users_settings_give_the_command_and_the_flag_wins(model, talk, encoding):
    configure(f"model_command = {json.dumps(model.saying([]))}\r\n", encoding)
    assert "not found" in talk.distill("--model-command", "no-such-model").err
    assert talk.distill().status == 0 and len(model.prompts) == 1


def test_the_users_settings_give_the_timeout(model, talk):
    configure("model_timeout = 1\n")
    assert "in 1 s" in talk.distill("--model-command", model.running("time.sleep(600)")).err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no model command is set"),
        ("model-command = 'llm'", "Did you mean 'model_command'?"),
        ("model_command = llm", "config.toml:1"),
        ("model_command = ['llm', '-m']", "model_command"),
        ("model_command = 'llm'\nmodel_timeout = 0", "config.toml:2"),
        ("[keys]\nmodel_command = 'llm'", "above [keys]"),
        ("model_command = './model'", "any repository could hold it"),
    ],
)
def test_a_fault_in_the_settings_is_named(talk, text, said):
    configure(text)
    result = talk.distill()
    assert result.status == 1 and said in result.err


@pytest.mark.parametrize("base", ["{root}/.config", ".config"])
def test_no_file_of_the_repository_names_the_command(repo, model, talk, monkeypatch, base):
    line = f"model_command = {json.dumps(model.saying([]))}\n"
    repo.write(".config/recall/config.toml", line)
    repo.write(".agent-loop/recall.toml", line)
    monkeypatch.setenv("XDG_CONFIG_HOME", base.format(root=repo.root))
    assert talk.distill().status == 1 and not model.prompts


@posix
@pytest.mark.parametrize("entry", ["{root}/bin", "bin", "{root}/../link"])
def test_a_program_of_the_repository_runs_only_by_its_path(repo, model, talk, monkeypatch, entry):
    repo.write("bin/my-model", f"#!/bin/sh\nexec {model.saying([])}\n").chmod(0o755)
    (repo.root.parent / "link").symlink_to(repo.root / "bin")
    monkeypatch.setenv("PATH", entry.format(root=repo.root), prepend=os.pathsep)
    assert "If you trust" in talk.distill("--model-command", "my-model").err and not model.prompts
    assert talk.distill("--model-command", "bin/my-model").status == 0 and model.prompts


@posix
@pytest.mark.parametrize("how", ["timeout", "SIGINT", "SIGTERM"])
def test_the_model_and_its_children_end_with_the_run(repo, tmp_path, talk, how):
    # The pipe reads as ended only once every process that holds it has gone.
    os.mkfifo(pipe := tmp_path / "pipe")
    command = shlex.join(["sh", "-c", 'exec 3>"$0"; sleep 600 & echo up >&3; wait', str(pipe)])
    flags = ["--model-command", command, "--timeout", "2" if how == "timeout" else "600"]
    run = subprocess.Popen(
        [*RECALL, "memory", "distill", talk.path, *flags],
        cwd=repo.root,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with pipe.open() as held:
        assert held.readline() == "up\n"
        if how != "timeout":
            run.send_signal(getattr(signal, how))
        assert held.read() == ""
    assert run.wait() == (1 if how == "timeout" else 130)
