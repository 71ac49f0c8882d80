import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.mentions.finding import files_in_scope, find_mentions
from recall.mentions.positions import split_position
from recall.mentions.repository import Repository

FEES = "src/shop/billing/fees.py"
VIEW = "Shop App/Cart View.js"
PAGE = "app/(shop)/[id]/page.tsx"
ORDER = "core/src/main/java/com/acme/Order.java"
RATE = "crates/tax/src/rate.rs"
TEXTS = {
    "package.json": '{"name": "shop"}',
    "go.mod": "module example.com/acme/shop\n",
    "svc/go.mod": "module example.com/Acme/svc\n",
    "crates/tax/Cargo.toml": '[package]\nname = "shop-tax"\n',
    "android/src/Basket.kt": "package com.acme.cart\n",
}
FILES = [
    *(FEES, VIEW, PAGE, *TEXTS, "src/shop/__init__.py", "src/shop/billing/__init__.py"),
    *("src/shop/billing/tax.py", "src/shop/utils.py", "tools/utils.py", "src/shop/json/decoder.py"),
    *("README.md", "Makefile", "test", "main.go", "server.go", "svc/pay/pay.go", "docs/設計.md"),
    *("docs/Cafe\u0301.md", "web/cart.ts", "web/events.js", "web/node.js", "web/response.json"),
    *("web/my_list.ts", ORDER, RATE),
    *("app/Http/Kernel.php", "app/models/user.rb", "Api/Orders.cs", "native/ring.c"),
    *("db/001.sql", "db/002.sql", "vendor/left/pad.go", "app/(admin)/[id]/page.tsx"),
]


def found(text, files=FILES, **options):
    return find_mentions(text, Repository(files, read=lambda path: TEXTS.get(path, ""), **options))


def paths(text, **options):
    return files_in_scope(found(text, **options))


@pytest.mark.parametrize(
    "around",
    [
        *(
            "{}の端数を直して",
            "请修改{}。",
            "「{}」",
            "（{}）",
            "见：{}，然后",
            "{}를 고쳐줘",
            "แก้{}หน่อย",
        ),
        *("«{}»", "„{}“", "¿{}?", "{}، ثم", "{}।", "see—{}—now", "{}…", "wait...{}", "{}'s fee"),
        *("**{}**", "*{}*", "_{}_", "__{}__", "~~{}~~", "`{}`", "``{}``", "[{}]", "[the file]({})"),
        *("|{}|", "<{}>", "<code>{}</code>", "'{}'", '"{}"', "@{}", "#file:{}", "({}).", "./{}"),
        *("--file={}", "\x1b[31m{}\x1b[0m", "- {}", "file:///home/ana/shop/{}", "shop/{}"),
    ],
)
@pytest.mark.parametrize("path", [FEES, VIEW, PAGE, "docs/設計.md"])
def test_a_path_is_found_beside_any_punctuation(around, path):
    assert paths(f"Fix {around.format(path)}") == [path]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("fees.py", FEES),
        ("__fees.py__", FEES),
        ("このfees.pyを", FEES),
        ("この設計.mdを", "docs/設計.md"),
        ("billing/fees.py", FEES),
        (".../billing/fees.py", FEES),
        ("shop/utils.py", "src/shop/utils.py"),
        (r"src\shop\billing\fees.py", FEES),
        (r".\\src\\shop\\billing\\fees.py", FEES),
        (r"C:\Users\Ana B\shop\src\shop\billing\__init__.py", "src/shop/billing/__init__.py"),
        (r"app\(shop)\[id]\page.tsx", PAGE),
        (r"app/\(shop\)/\[id\]/page.tsx", PAGE),
        (r"@Shop\ App/Cart\ View.js", VIEW),
        (r"web/my\_list.ts", "web/my_list.ts"),
        ("[it](Shop%20App/Cart%20View.js)", VIEW),
        ("docs/Caf\u00e9.md", "docs/Cafe\u0301.md"),
        ("the Makefile.", "Makefile"),
        (f"https://github.com/fork/other-name/blob/fix/rounding/{FEES}", FEES),
        (f"https://gitlab.com/a/b/shop/-/blob/1a2b3c/{FEES}?ref_type=heads", FEES),
        (f"https://raw.githubusercontent.com/acme/shop/main/{FEES}", FEES),
        ("https://github.com/acme/shop/blob/main/README.md", "README.md"),
        ("https://github.com/acme/shop/tree/main/src/shop/billing", "src/shop/billing"),
        ("[billing](src/shop/billing/)", "src/shop/billing/"),
        ("src/shop/billingの中", "src/shop/billing"),
        ("**src/shop/billing**", "src/shop/billing"),
        ('"Shop App/"', "Shop App/"),
        ("src/shop/billing/**", "src/shop/billing/"),
    ],
)
def test_each_spelling_means_its_file(text, path):
    assert paths(f"Tidy {text} please") == [path]


@pytest.mark.parametrize(
    "text",
    [
        *("utils.py", "page.tsx", "[id]/page.tsx", "coffees.py", "old_fees.py", "old-fees.py"),
        *("fees.pyc", "fees.py.bak", "tools/fees.py", "/etc/fees.py", "/home/ana/README.md"),
        *("run the test", "see docs", "node.js", "response.json()", "and/or", "2 * 3.5", "**/*"),
        "https://github.com/other/library/blob/main/README.md",
        "https://github.com/other/library/blob/main/lib/billing/fees.py",
        "https://example.com/web/cart.ts",
        "```\ncat > fees.py\nls db/*.sql\n```",
        "DEBUG|shop|crates/tax/src/rate.rs:12: loaded",
    ],
)
def test_what_is_ambiguous_or_another_file_is_no_task_file(text):
    assert paths(text) == []


def test_a_name_that_several_files_have_means_the_task_file():
    [mention] = found("utils.py:3", task_files=["tools/utils.py"])
    assert (mention.path, mention.lines) == ("tools/utils.py", (3, 3))


@pytest.mark.parametrize(
    ("position", "lines"),
    [
        *((p, (12, 12)) for p in (":12", ":12:3", ":12:", "#L12", "(12,3)", "(12)", ":L12")),
        *((p, (12, 20)) for p in (":12-20", "#L12-L20", "#L12-20", "#12-20", "#L12C1-L20C9")),
        *((p, (12, 20)) for p in ("?plain=1#L12-L20", "#lines-12:20", "(12,3,20,1)", ":20-12")),
    ],
)
def test_a_position_reads_the_same_in_a_text_and_in_an_argument(position, lines):
    assert [(m.path, m.lines) for m in found(f"See {FEES}{position} now")] == [(FEES, lines)]
    assert split_position(f"{PAGE}{position}") == (PAGE, lines)


@pytest.mark.parametrize(
    "text", ["`fees.py` line 12", "fees.py (line 12)", "line 12 of `fees.py`", "fees.pyの12行目"]
)
def test_a_line_may_be_given_in_words(text):
    assert [m.lines for m in found(text)] == [(12, 12)]


@pytest.mark.parametrize(
    ("trace", "path", "function"),
    [
        ('  File "/app/shop/billing/fees.py", line 7, in band', FEES, "band"),
        ('  File "/var/task/fees.py", line 7, in <module>', FEES, ""),
        (r'  File "C:\My Work\shop\src\shop\billing\fees.py", line 7, in band', FEES, "band"),
        (
            r'{"exc": "Traceback\n  File \"/app/shop/billing/fees.py\", line 7, in band\n"}',
            FEES,
            "band",
        ),
        ("File ~/code/src/shop/billing/fees.py:7, in Fees.band(self)", FEES, "band"),
        ("~/code/src/shop/billing/fees.py in band(row)\n      6 a\n----> 7 b", FEES, "band"),
        (f"{FEES}:7: in band", FEES, "band"),
        ("    at async Cart.total (/usr/src/app/web/cart.ts:7:3)", "web/cart.ts", "total"),
        (r"    at total (C:\Program Files (x86)\shop\web\cart.ts:7:3)", "web/cart.ts", "total"),
        ("    at file:///srv/web/cart.ts:7:3", "web/cart.ts", ""),
        ("    at total (webpack-internal:///./web/cart.ts:7:3)", "web/cart.ts", "total"),
        ("total@http://localhost:3000/web/cart.ts?t=1:7:3", "web/cart.ts", "total"),
        ("\tat app//com.acme.Order.lambda$pay$0(Order.java:7)", ORDER, "pay"),
        ("\tat com.acme.cart.Basket.add$default(Basket.kt:7)", "android/src/Basket.kt", "add"),
        ("x/pay.(*Till).Ring.func1(0x1)\n\t/go/src/x/pay/pay.go:7 +0x1d", "svc/pay/pay.go", "Ring"),
        ("main.main()\n\t/build/main.go:7", "main.go", "main"),
        ("main.main()\n\texample.com/acme/shop/main.go:7 +0x1", "main.go", "main"),
        ("  3: tax::rate::of::h0123456789abcdef\n   at ./src/rate.rs:7:5", RATE, "of"),
        ("thread 'main' panicked at crates/tax/src/rate.rs:7:5:", RATE, ""),
        ("#0 /var/www/html/app/Http/Kernel.php(7): App\\Cart->add()", "app/Http/Kernel.php", ""),
        ("PHP Warning: oh in /srv/app/Http/Kernel.php on line 7", "app/Http/Kernel.php", ""),
        ("from /rails/app/models/user.rb:7:in `block in valid?'", "app/models/user.rb", "valid?"),
        ("app/models/user.rb:7:in 'User#save'", "app/models/user.rb", "save"),
        (
            r"   at Api.Orders.<Pay>d__4.MoveNext() in D:\a\Api\Orders.cs:line 7",
            "Api/Orders.cs",
            "Pay",
        ),
        (r"   bei Api.Orders.Pay(Int32 n) in D:\a\Api\Orders.cs:Zeile 7.", "Api/Orders.cs", "Pay"),
        ("#1  0x00005555 in ring_put (r=0x1) at ../native/ring.c:7", "native/ring.c", "ring_put"),
        ("    #0 0x4f1a in ring::put(int) /ci/native/ring.c:7:3", "native/ring.c", "put"),
        ("==12==    by 0x10915B: ring_put (ring.c:7)", "native/ring.c", "ring_put"),
    ],
)
def test_a_frame_gives_its_file_line_and_function(trace, path, function):
    [frame] = found(trace)
    assert (frame.kind, frame.path, frame.lines) == ("frame", path, (7, 7))
    assert (frame.function, frame.installed) == (function, False)


@pytest.mark.parametrize(
    "trace",
    [
        'File "/usr/lib/python3.12/site-packages/paylib/billing/fees.py", line 7, in f',
        'File "/app/.venv/lib/python3.12/site-packages/billing/fees.py", line 7, in f',
        'File "/usr/lib/python3/dist-packages/fees.py", line 7, in f',
        'File "/usr/lib/python3.12/json/decoder.py", line 7, in f',
        r'File "C:\Program Files\Python312\Lib\json\decoder.py", line 7, in f',
        'File "/home/ana/scripts/fees.py", line 7, in f',
        "at total (/app/node_modules/other/web/cart.ts:7:3)",
        "at total (/app/node_modules/.pnpm/other@1.0.0/node_modules/other/web/cart.ts:7:3)",
        "at emit (events.js:7:3)",
        "at org.other.Order.pay(Order.java:7)",
        "at kotlin.Basket.add(Basket.kt:7)",
        "net/http.(*conn).serve()\n\t/usr/local/go/src/net/http/server.go:7 +0x1",
        "net/http.(*conn).serve()\n\t/opt/sdk/src/net/http/server.go:7 +0x1",
        "net/http.(*conn).serve()\n\tnet/http/server.go:7 +0x1",
        "grpc.Serve()\n\t/root/go/pkg/mod/google.golang.org/grpc@v1.2.0/server.go:7 +0x1",
        "grpc.Serve()\n\tgoogle.golang.org/grpc@v1.2.0/server.go:7 +0x1",
        "left.Pad()\n\t/app/vendor/left/pad.go:7 +0x1",
        "at /root/.cargo/registry/src/index-1a/other-1.0.0/src/rate.rs:7:5",
        "#0 /var/www/vendor/laravel/framework/app/Http/Kernel.php(7): f()",
        "/usr/local/bundle/gems/devise-4.9.0/app/models/user.rb:7:in `save'",
        "at Microsoft.Api.Orders.Pay() in /_/src/Api/Orders.cs:line 7",
        "#0 0x1 in put /usr/include/native/ring.c:7",
    ],
)
def test_a_frame_of_a_library_is_no_mention(trace):
    assert found(trace) == []


@pytest.mark.parametrize(
    ("trace", "path"),
    [
        ('File "/venv/lib/python3.9/site-packages/shop/billing/fees.py", line 7, in f', FEES),
        ('File "/x/site-packages/shop-1.0-py3.9.egg/shop/utils.py", line 7', "src/shop/utils.py"),
        ("at total (/app/node_modules/shop/web/cart.ts:7:3)", "web/cart.ts"),
        ("f()\n\t/go/pkg/mod/example.com/!acme/svc@v1.2.0/pay/pay.go:7 +0x1", "svc/pay/pay.go"),
        ("at /root/.cargo/registry/src/index-1a/shop-tax-0.3.1/src/rate.rs:7:5", RATE),
    ],
)
def test_an_installed_copy_of_the_project_is_evidence_but_no_task_file(trace, path):
    assert [(m.path, m.installed) for m in found(trace)] == [(path, True)]
    assert paths(trace) == []


def test_frames_come_first_from_the_error_outwards_and_only_three_bring_files():
    files = [f"pkg/m{number}.py" for number in range(30)]
    trace = "".join(f'  File "/app/{path}", line 1, in f\n' for path in files)
    mentions = found(f"Unlike notes.md:\n{trace}", [*files, "notes.md"])
    assert [m.path for m in mentions] == [*reversed(files), "notes.md"]
    assert [m.depth for m in mentions[:3]] == [0, 1, 2]
    assert files_in_scope(mentions) == ["pkg/m29.py", "pkg/m28.py", "pkg/m27.py", "notes.md"]


def test_other_languages_print_the_innermost_frame_first():
    trace = "at a (/app/web/cart.ts:1:1)\nat b (/app/web/my_list.ts:1:1)"
    assert paths(trace) == ["web/cart.ts", "web/my_list.ts"]


def test_a_diff_names_its_files_and_hunks_but_not_what_its_code_names():
    diff = (
        f"diff --git a/{FEES} b/{FEES}\n--- a/{FEES}\n+++ b/{FEES}\n@@ -10,2 +10,2 @@ def f():\n"
        " open('db/001.sql')\n-a\n+open('db/002.sql')\n- Also see tax.py\n"
    )
    assert [(m.path, m.kind, m.lines) for m in found(diff)] == [
        (FEES, "diff", None),
        (FEES, "diff", (10, 11)),
        ("src/shop/billing/tax.py", "named", None),
    ]


@pytest.mark.parametrize(
    "glob", ["db/*.sql", "*.sql", "`**/*.sql`", "db/00{1,2}.sql", "db/*.sqlを"]
)
def test_a_glob_names_the_files_that_it_matches(glob):
    assert paths(f"Format {glob}.") == ["db/001.sql", "db/002.sql"]


def test_a_wide_glob_names_its_folder_or_nothing():
    files = [f"db/{number}.sql" for number in range(201)]
    assert paths("Format db/*.sql", files=files) == ["db/"]
    assert paths("It skips *.sql", files=files) == []


NAMES = st.text("abXY_-() []設é", min_size=1, max_size=6).filter(lambda name: name == name.strip())


@given(st.lists(NAMES, min_size=2, max_size=4), st.sampled_from(["`{}`", "见「{}」", "in {}, so"]))
def test_any_listed_path_is_found_as_it_is_written(names, around):
    path = "/".join(names) + ".py"
    assert paths(around.format(path), files=[path, "other/x.py"]) == [path]
