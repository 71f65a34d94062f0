"""The third layer of the wall: one file for each kind of database.

Worker processes import this package, so this file imports nothing.
"""

# A URL's scheme, and the module whose ENGINE serves it.
MODULES = {
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "snowflake": "snowflake",
    "bigquery": "bigquery",
    "redshift": "redshift",
    "databricks": "databricks",
    "trino": "trino",
    "clickhouse": "clickhouse",
    "clickhousedb": "clickhouse",
    "mssql": "sqlserver",
}

# The drivers that are extras of datadesk, by the extra's name, which is also the module's.
DRIVERS = {"postgresql": "psycopg", "mysql": "pymysql"}
