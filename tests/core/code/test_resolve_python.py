def test_python_imports(check_calls):
    report = check_calls(
        "src/shop/money.py::total",
        """
        --- src/shop/__init__.py
        from .money import total as grand_total
        --- src/shop/money.py
        def total(): ...
        total()  # VERIFIED
        --- src/shop/other.py
        def total(): ...
        total()
        --- src/shop/api/__init__.py
        --- src/shop/api/views.py
        from .. import money
        from ..money import total as add_up
        money.total()  # VERIFIED
        add_up()  # VERIFIED
        def late():
            from shop.money import total
            total()  # VERIFIED
        --- tests/test_money.py
        import shop.money
        import shop.money as m
        from shop import grand_total
        from numpy import total
        shop.money.total()  # VERIFIED
        m.total()  # VERIFIED
        grand_total()  # VERIFIED
        total()
        --- star.py
        from shop.money import *
        @total  # VERIFIED
        def decorated(): ...
        """,
    )
    assert "through the import of shop.money" in {site.reason for site in report.callers}


def test_python_shadowing(check_calls):
    check_calls(
        "a.py::run",
        """
        --- a.py
        def run(): ...
        def parameter(run): run()
        def assigned_later():
            run()
            run = print
        def looped(jobs):
            for run in jobs: run()
        def comprehension(jobs):
            [run() for run in jobs]
            run()  # VERIFIED
        def nested():
            def run(): ...
            run()
        def entered(x):
            with x as run: run()
        anonymous = lambda run: run()
        class Job:
            def run(self):
                run()  # VERIFIED
                self.run()
        """,
    )


def test_python_types_and_inheritance(check_calls):
    check_calls(
        "Store.save",
        """
        --- store.py
        from typing import Self
        class Store:
            def save(self): ...
            def __enter__(self): return self
            @classmethod
            def open(cls) -> Self: ...
            def flush(self):
                self.save()  # VERIFIED
        class Plain(Store): ...
        class Cached(Store):
            def save(self):
                super().save()  # VERIFIED
        def connect() -> "Store | None": ...
        shared = Store()
        --- use.py
        from typing import Optional
        from store import Cached, Plain, Store, connect, shared
        class Service:
            spare: Optional[Store]
            def __init__(self, store: Store, many: dict[str, Store]):
                self.store, self.other = store, None
                self.given = store
                self.made = Plain()
                self.many = many
            @property
            def current(self) -> Store: ...
            def work(self, stores: list[Store], anything, text: str):
                self.given.save()  # VERIFIED
                self.made.save()  # VERIFIED
                self.spare.save()  # VERIFIED
                self.current.save()  # VERIFIED
                self.many["a"].save()  # VERIFIED
                connect().save()  # VERIFIED
                shared.save()  # VERIFIED
                Plain.open().save()  # VERIFIED
                Cached.open().save()
                for each in stores:
                    each.save()  # VERIFIED
                with Store() as entered:
                    entered.save()  # VERIFIED
                either = Store()
                either = Cached()
                either.save()  # UNKNOWN
                anything.save()  # UNKNOWN
                text.save()
        """,
        ["Cached.save verified"],
    )


def test_a_name_alone_is_inferred(check_calls):
    check_calls(
        "Store.save",
        """
        --- a.py
        class Store:
            def save(self): ...
        def use(store):
            store.save()  # INFERRED
        --- b.js
        store.save()
        """,
    )


def test_a_constructor_is_called_through_its_class(check_calls):
    check_calls(
        "Base.__init__",
        """
        --- a.py
        class Base:
            def __init__(self): ...
            @classmethod
            def make(cls):
                return cls()  # VERIFIED
        class Heir(Base): ...
        class Own(Base):
            def __init__(self):
                super().__init__()  # VERIFIED
        --- b.py
        from a import Heir, Own
        Heir()  # VERIFIED
        Own()
        """,
    )


def test_python_searches_a_shared_ancestor_last(check_calls):
    check_calls(
        "Right.go",
        """
        --- a.py
        class Top:
            def go(self): ...
        class Left(Top): ...
        class Right(Top):
            def go(self): ...
        class Both(Left, Right): ...
        Both().go()  # VERIFIED
        Left().go()
        """,
        ["Top.go verified"],
    )


def test_a_script_does_not_pass_for_the_standard_library(check_calls):
    check_calls(
        "dumps",
        """
        --- tools/json.py
        def dumps(): ...
        --- app/main.py
        import json
        json.dumps()
        """,
    )


def test_circles_end(check_calls):
    check_calls(
        "A.go",
        """
        --- a.py
        from b import *
        from b import B, lost
        class A(B):
            def go(self): ...
        x = y
        y = x
        x.go()  # INFERRED
        lost().go()  # INFERRED
        --- b.py
        from a import *
        from a import A, lost
        class B(A): ...
        B().go()  # VERIFIED
        """,
    )


def test_a_long_line_of_heirs_ends(check_calls):
    heirs = "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(2000))
    tree = f"--- a.py\nclass C0:\n  def go(self): ...\n{heirs}C2000().go()  # INFERRED\n"
    check_calls("C0.go", tree)
