import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from core.requests.harness import TEMPLATE
from core.requests.rules import texts
from recall.requests import Ledger, RequestCompiler, RequestError, Template


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as sql:
        sql.executescript(script)


def test_a_ledger_of_format_1_is_read_without_loss(tmp_path):
    """The dump is never made again: each later format must migrate it."""
    run_sql(tmp_path / "l.db", Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    with Ledger(tmp_path / "l.db") as ledger:
        turns = [(t.key, t.status, t.input, t.answer) for t in ledger.turns("s")]
        assert turns == [(None, "completed", "Hi", "Hello"), ("k", "active", "Ship it", None)]
        calls = [(c.id, c.arguments, c.status, c.result) for c in ledger.batches("s")[0].calls]
        assert calls == [("a", {"path": "é"}, "succeeded", [41]), ("b", {}, "pending", None)]
        assert ledger.usage("s")[0].reported.input_tokens == 11
        compiler = RequestCompiler(ledger, Template("helper", "2", "New"), archived=[TEMPLATE])
        request = compiler.compile(ledger.begin("s", "Ship it", key="k"), "openai")
    assert request.report.template == TEMPLATE.reference
    assert "may have run" in texts(request.body)[2]


@pytest.mark.parametrize("kind", ["newer", "foreign", "text"])
def test_a_file_that_is_not_ours_is_refused_and_left_alone(tmp_path, kind):
    path = tmp_path / "l.db"
    if kind == "newer":
        Ledger(path).close()
        run_sql(path, "PRAGMA user_version = 2")
    elif kind == "foreign":
        run_sql(path, "CREATE TABLE orders (id)")
    else:
        path.write_text("My notes\n" * 100)
    before = path.read_bytes()
    said = {"newer": "format 2.*Upgrade", "foreign": "another program", "text": "not a database"}
    with pytest.raises(RequestError, match=rf"l\.db: .*{said[kind]}"):
        Ledger(path)
    assert path.read_bytes() == before


def test_a_folder_or_a_closed_ledger_is_an_error_of_ours(tmp_path):
    with pytest.raises(RequestError, match="cannot be used"):
        Ledger(tmp_path)
    with Ledger(None) as ledger:
        turn = ledger.begin("s", "Go")
    with pytest.raises(RequestError, match="closed"):
        turn.finish("Done")


def test_the_file_is_private_and_forgets_what_is_deleted(tmp_path):
    path = tmp_path / "new folder" / "l.db"
    with Ledger(path) as ledger:
        turn = ledger.begin("s", "Go")
        turn.record(turn.add_batch([("a", "read", {})]), "a", "hunter2x" * 2000)
        assert b"hunter2x" in path.read_bytes()
        ledger.delete_session("s")
    assert b"hunter2x" not in path.read_bytes()
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
