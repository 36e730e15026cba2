"""Every rule of every built-in profile has a model that it accepts, and one that it refuses."""

import fnmatch
from pathlib import Path

import pytest
import tomllib

import litho
from targets.case import all_cases, findings_of

PROFILES = sorted((Path(__file__).parents[2] / "targets").glob("*.toml"))


@pytest.mark.parametrize("case", all_cases(), ids=[f"{case}:{i}" for i, case in enumerate(all_cases())])
def test_rule_parts_its_two_models(case):
    accepted = litho.check(case.accepted_bytes(), case.profile)
    assert accepted.verdict == case.accepted_verdict, findings_of(accepted)
    assert case.rule not in {finding.rule for finding in findings_of(accepted)}
    refused = litho.check(case.refused_bytes(), case.profile)
    assert case.rule in {finding.rule for finding in findings_of(refused)}
    assert refused.verdict != "yes"


def declared_rules(profile):
    """For each restriction in a profile's own file, the patterns of the names that reports may give it."""

    def listed(value):
        return [value] if isinstance(value, str) else value

    rows = profile.get("operator", [])
    rules = [[name] for name, rule in profile.get("rule", {}).items() if "require" in rule]
    for row in (row for row in rows if "types" in row):
        labels = [row["name"]] if "name" in row else listed(row.get("builtin", [])) + listed(row.get("custom", []))
        rules.append([f"{label}.types" for label in labels])
    if "extends" not in profile or "other_operators" in profile or any("verdict" in row for row in rows):
        rules.append(["operator"])
    return rules


@pytest.mark.parametrize("path", PROFILES, ids=lambda path: path.stem)
def test_every_rule_has_a_case(path):
    tested = {case.rule for case in all_cases(path.stem)}
    rules = declared_rules(tomllib.loads(path.read_text(encoding="utf-8")))
    assert [names for names in rules if not any(fnmatch.filter(tested, name) for name in names)] == []


@pytest.mark.parametrize("path", PROFILES, ids=lambda path: path.stem)
def test_profile_is_compiled_in_and_says_where_it_is_from(path):
    target = litho.Target(path.stem)
    assert target.name == path.stem
    assert all([target.description, target.product_version, target.source])
    assert target.table() == litho.Target(path).table()
