import shlex

import pytest

from support import Repo


@pytest.fixture
def shop(tmp_path):
    return Repo.sample("shop", tmp_path)


def test_the_projects_recipes_come_before_the_bundled_ones(shop):
    lines = shop.run("recipes").out.splitlines()
    assert lines[0].startswith("money-edge-cases") and len(lines) == 23
    assert len(shop.run("recipes", "--json").json) == 23


@pytest.mark.parametrize("name", ["coverage-mutation", "deletion-first", "money-edge-cases"])
def test_the_flag_that_a_recipe_shows_works(shop, name):
    flag = shlex.split(shop.run("recipes", name).out.partition("Use it with:")[2])
    assert f"### {name} (L" in shop.run("brief", "Go", *flag).out
