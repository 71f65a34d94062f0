"""Words that are SQL's own."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A name spelt like one of these needs quotes on at least one engine.
RESERVED = words("""
    add all alter analyse analyze and any array as asc asymmetric authorization autoincrement
    between binary both case cast check collate collation column commit concurrently constraint
    create cross current_date current_time current_timestamp default deferrable delete desc
    distinct do drop else end escape except exists false fetch for foreign freeze from full grant
    group having if ilike in index initially inner insert intersect interval into is isnull join
    lateral leading left like limit localtime localtimestamp natural not nothing notnull null offset
    on only or order outer overlaps placing primary raise references returning right select set
    similar some symmetric table tablesample then to trailing transaction true union unique update
    using values variadic verbose when where window with
""")

# A query begins with one of these.
QUERY_WORDS = words("select with values from table pivot unpivot")

# These come before a bracket or a string without being a function or a type.
GRAMMAR = words("""
    against all and any apply array as asymmetric between both by case columns cube day distinct
    distinctrow div else escape except exclude exists filter first for from glob group groups having
    ilike in include index intersect interval is join key lateral leading like limit match
    materialized minus mod name next not nulls offset on only or over overlaps path pivot placing
    qualify range regexp rename repeatable replace rlike rollup row rows sample select separator
    sets similar some straight_join symmetric then to top trailing union unpivot using value values
    variadic when where within xor zone bernoulli reservoir system tablesample
""")

# These come before a bracket as a type does: `numeric(10, 2)`.
SIZED_TYPES = words("""
    binary bit char character datetime datetime2 datetimeoffset dec decimal double float int integer
    nchar number numeric nvarchar time timestamp timestamptz timetz varbinary varchar varying
""")

TIME_UNITS = words("second minute hour day week month quarter year")

# Without brackets, these are calls that tell about the login and the server.
SESSION_WORDS = words("""
    current_catalog current_database current_role current_schema current_user session_user
    system_user
""")
