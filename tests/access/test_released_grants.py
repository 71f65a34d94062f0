"""Grants that the last release stored keep their meaning."""

import json

from tests.rig import ADMIN, ASKER, FINANCE, OTHER, SALES
from tests.state.release_0003 import released  # noqa: F401


def readable(rig, holder):
    with rig.new_parts() as parts:
        scope = parts.sources["default"].scope(parts.grants.current(holder).by_source["default"])
        return {name: len(relation.columns) for name, relation in scope.relations.items()}


def test_each_holder_has_what_it_had(rig, released):  # noqa: F811
    rows = {row["channel"]: row for row in json.loads(rig.cli("access", "--json").stdout)}
    assert readable(rig, SALES) == {"customers": 3, "orders": 5}
    assert readable(rig, ASKER) == {"customers": 3, "payroll": 3}
    assert rows[ASKER]["expires"]["payroll"].startswith("2099")
    assert rows[ASKER]["notes"]
    assert (rows[FINANCE]["audience"], rows[SALES]["audience"]) == (["guests"], [])
    assert {one["granted_by"] for one in rows[SALES]["grants"]} == {ADMIN}

    (file := rig.folder / "access.yml").write_text(rig.cli("access", "export").stdout)
    assert "Nothing to change" in rig.cli("access", "apply", file, "--prune").output


def test_a_stored_pattern_goes_on_matching_until_it_is_allowed_again(rig, released):  # noqa: F811
    rig.sql("CREATE VIEW custom_fields AS SELECT 1")
    assert readable(rig, OTHER) == {"custom_fields": 1, "customers": 3}
    assert "also matches later views" in rig.cli("access", OTHER).output

    rig.cli("allow", OTHER, "custom_fields")
    assert "still grants custom_fields" in rig.cli("revoke", OTHER, "custom_fields").output
    assert "narrows" in rig.cli("allow", OTHER, "customers", "--hide", "name").output
    assert "would show more" in rig.cli("revoke", OTHER, "customers", code=1).output

    rig.cli("allow", OTHER, "cust*")
    rig.sql("CREATE VIEW custody AS SELECT 1")
    assert readable(rig, OTHER) == {"custom_fields": 1, "customers": 2}
