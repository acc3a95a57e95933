from tests.databases import database, duckdb, mysql, postgresql, sqlite  # noqa: F401
