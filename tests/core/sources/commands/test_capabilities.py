COMPOSER = {
    "require": {"php": ">=8.1", "acme/log": "^1", "acme/logger": "^2"},
    "require-dev": {"phpstan/phpstan": "^2"},
    "scripts": {"stan": "phpstan", "all": ["@stan"]},
}


def facts(rendering):
    return {fact["id"]: fact for fact in rendering.bundle["facts"]}


def test_one_item_becomes_the_many_entries_of_the_shared_format(repo):
    repo.write("composer.json", COMPOSER)
    repo.write("phpstan.neon")
    repo.write(".github/workflows/a.yaml", "on: push\n")
    rendering = repo.compile(description="Replace ACME/Logger.")
    payload = facts(rendering)["project.capabilities"]["payload"]
    assert list(payload["mentioned_direct_dependencies"]) == ["acme/logger"]
    assert payload["project_root"] == "."
    assert [d.item.id for d in rendering.briefing.decisions].count("project:capabilities") == 1
    ids = [entry["id"].partition("project-capability:")[2] for entry in rendering.context_explain]
    assert list(filter(None, ids)) == [
        "ci_anchor:.github/workflows/a.yaml",
        "composer-script:all",
        "composer-script:stan",
        "configuration_anchor:phpstan.neon",
        "runtime",
        "tool:phpstan/phpstan",
    ]


def test_the_providers_digest_follows_the_fact(repo):
    def provider():
        providers = repo.compile().bundle["snapshot"]["providers"]
        return next(p for p in providers if p["manifest"]["id"] == "project-capabilities")

    repo.write("composer.json", COMPOSER)
    before = provider()
    repo.write("composer.json", COMPOSER | {"scripts": {}})
    assert provider()["source_digest"] != before["source_digest"]


def test_there_is_no_fact_without_composer_or_workflows_or_once_dropped(repo):
    assert "project.capabilities" not in facts(repo.compile())
    repo.write("composer.json", COMPOSER)
    dropped = repo.compile(drops=("project:capabilities",))
    assert "project.capabilities" not in facts(dropped)
    assert not any("project-capability:" in entry["id"] for entry in dropped.context_explain)
