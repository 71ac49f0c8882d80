import shutil
import subprocess
import sys

import pytest

ASK_BASH = """
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_shtab_recall 2>/dev/null
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4")
@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["con"], ["connect"]),
        (["connect", "c"], ["claude", "codex", "cursor"]),
        (["brief", "--bud"], ["--budget"]),
        (["compile", "--file", "note"], ["notes.txt"]),
    ],
)
def test_bash_offers_commands_flags_words_and_files(repo, words, offered):
    repo.write("notes.txt", "")
    repo.write("script", repo.run("completion", "bash").out)
    command = ["bash", "-c", ASK_BASH, "bash", "./script", "recall", *words]
    assert subprocess.check_output(command, cwd=repo.root, text=True).split() == offered


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_accept_their_script(repo, shell):
    script = repo.run("completion", shell).out
    assert "log-outcome" in script
    if shutil.which(shell):
        subprocess.run([shell, "-n"], input=script, text=True, check=True)


def test_an_unknown_shell_is_named(repo):
    done = repo.run("completion", "cmd")
    assert done.status == 1
    assert "powershell" in done.err
