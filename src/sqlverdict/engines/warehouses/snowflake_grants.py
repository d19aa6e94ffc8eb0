"""Snowflake has no read-only session, so what a role is granted is the boundary."""

from sqlverdict.schema.catalogs.snowflake import Show
from sqlverdict.sql.dialects import quote_name

_WRITES = frozenset({"OWNERSHIP", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "WRITE"})
_MAX_ROLES = 10


def write_grant(show: Show, role: str) -> str | None:
    """One thing that the role could change, itself or through the first few roles that it inherits."""
    roles = [f"ROLE {quote_name(role, 'snowflake')}"]
    for grantee in roles:  # the list grows
        for grant in show(f"SHOW GRANTS TO {grantee}"):
            privilege, kind, name = grant["privilege"], grant["granted_on"].replace("_", " "), grant["name"]
            if privilege in _WRITES or privilege.startswith("CREATE") or kind == "PROCEDURE":
                return f"{privilege} on {kind.lower()} {name}"
            inherited = f"{kind} {name}"  # SHOW quotes the names that need it
            if kind in ("ROLE", "DATABASE ROLE") and inherited not in roles and len(roles) < _MAX_ROLES:
                roles.append(inherited)
    return None
