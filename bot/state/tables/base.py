"""What the tables share."""

import sqlalchemy as sa
from sqlalchemy import BigInteger, Integer, Text

metadata = sa.MetaData()
Serial = BigInteger().with_variant(Integer, "sqlite")


class Prose(sa.TypeDecorator[str]):
    """Text from people or a model. PostgreSQL refuses NUL, and UTF-8 refuses lone surrogates."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "").encode(errors="replace").decode()
