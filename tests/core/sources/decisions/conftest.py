import pytest

INDEX = """\
# Index

/when <trigger>   # an example, not an entry

## agents/decisions/testing.md

/how apply mock patches | monkeypatch import site
/when fixtures leak state
/when seeding the database | factories
/when choosing a seed

## storage.md

/how encode file paths
/when rotating backup tapes
/when archiving old invoices
/when shredding paper records
/when auditing vendor contracts
/when renewing insurance
"""
TESTING = """\
# Testing

## .Doubles

### How to Apply Mock Patches

Patch where the name is used.

```python
# A comment, not a heading
patch("pkg.b.foo")
```

See also `/when fixtures leak state`.

### When Fixtures Leak State

Rebuild them for each test, and mind /how encode file paths.

## When Seeding the Database

Use builders.

### When Choosing a Seed

Take 42.
"""
STORAGE = """\
# Storage

## .Doubles

Keep two copies.

## How to Encode File Paths

Replace each slash.

## When Rotating Backup Tapes

Old invoices are archived on the same day.

## When Archiving Old Invoices

The paper records
get shredded afterwards.

## When Shredding Paper Records

Vendor contracts are audited first.

## When Auditing Vendor Contracts

The insurance is renewed then.

## When Renewing Insurance

Ask for three quotes.
"""


@pytest.fixture
def indexed(repo):
    repo.write("agents/memory-index.md", INDEX)
    repo.write("agents/decisions/testing.md", TESTING)
    repo.write("agents/decisions/storage.md", STORAGE)
    return repo


@pytest.fixture
def recalled(indexed):
    """The pass of each entry that `recall decisions` loads."""

    def run(*arguments):
        result = indexed.run("decisions", "--json", *arguments)
        assert result.status == 0, result.err
        return {name: each["pass"] for each in result.json["loaded"] for name in each["entries"]}

    return run
