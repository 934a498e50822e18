"""The shared database. A release may only add to MIGRATIONS, and then changes the tables here to match.

A backup's rows are restored straight into today's tables, so a new column needs a `server_default`.
"""

from collections.abc import Callable
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Connection,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

MIGRATIONS: list[Callable[[Connection], None]] = []  # from version 1
schema = MetaData()


def _id() -> Column[Any]:
    return Column("id", Integer, primary_key=True)


def _of(table: str, name: str, *, key: bool = False) -> Column[Any]:
    return Column(name, ForeignKey(f"{table}.id"), nullable=False, primary_key=key, index=not key)


def _organisation(*, key: bool = False) -> Column[Any]:
    return _of("organisations", "organisation", key=key)


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


server = Table("server", schema, Column("version", Integer), Column("epoch", Text))
organisations = Table(
    "organisations",
    schema,
    _id(),
    Column("name", Text, unique=True),
    Column("mark", Text),  # by which its boxes and its sticks know it
    Column("held", Boolean, default=False),  # from a restore, until a person admits it
    Column("revision", Integer, default=0),  # of its dictionary
    Column("restored", Integer, default=0),  # that revision, when the server was last restored
    Column("stable", Integer, default=1),
    Column("staged", Integer),
    Column("forgotten", JSON, default={}),
)
users = Table("users", schema, _key("key"), Column("name", Text), _organisation(), Column("password", Text))
sessions = Table("sessions", schema, _key("digest"), Column("user", Text), Column("made", Double))
sites = Table("sites", schema, _id(), _organisation(), Column("name", Text), UniqueConstraint("organisation", "name"))
tokens = Table(
    "tokens",
    schema,
    _key("digest"),
    _of("sites", "site"),
    Column("name", Text),  # of the unit that it was made for, or else of its site
    Column("expires", Double),
    Column("box", Integer),
    Column("revoked", Boolean, default=False),
)
boxes = Table(
    "boxes",
    schema,
    _id(),
    _organisation(),
    _of("sites", "site"),
    Column("name", Text),
    Column("key", Text, unique=True),  # its digest
    Column("revoked", Boolean, default=False),
    Column("early", Boolean, default=False),
    Column("pin", Integer),
    Column("watched", Boolean, default=True),
    Column("heard", Double),
    Column("silent", Boolean, default=False),  # as the webhook was last told
    Column("report", JSON, default={}),
)
orders = Table(
    "orders",
    schema,
    _id(),
    _of("boxes", "box"),
    Column("kind", Text),
    Column("text", Text),
    Column("made", Double),
    Column("outcome", Text),
)
words = Table(
    "words",
    schema,
    _organisation(key=True),
    _key("key"),
    Column("entry", JSON(none_as_null=True)),  # none once it is removed
    Column("status", Text),
    Column("origin", Text),
    Column("revision", Integer),
    Index("words_by_revision", "organisation", "revision"),
)
displaced = Table("displaced", schema, _id(), _organisation(), Column("written", Text), Column("what", Text))
releases = Table(
    "releases",
    schema,
    _organisation(key=True),
    _key("number", Integer),
    Column("made", Double),
    Column("note", Text),
    Column("files", JSON),  # from each path to its SHA-256
)
aired = Table(
    "aired",
    schema,
    _of("boxes", "box", key=True),
    _key("number", BigInteger),
    _key("day", Date),  # a new log counts from one again
    Column("output", Text),
    Column("text", Text),
    Column("start", Double),
    Column("end", Double),
    Column("language", Text),
    Column("respeaker", Text),
    Column("corrected", Text),
    Index("aired_by_time", "box", "start"),
)
texts = Table(
    "texts",
    schema,
    _id(),
    _organisation(),
    Column("digest", Text, index=True),
    Column("source", Text),
    Column("language", Text),
    Column("day", Date),
    Column("baseline", Boolean),
    Column("label", Text),  # an editor's
    Column("topics", JSON(none_as_null=True)),  # none until it is classified
    Column("night", Date),  # that took its words; none until then
    Column("text", Text),
)
seen = Table("seen", schema, _organisation(key=True), _key("digest"))  # pages, files and texts
sightings = Table(
    "sightings",
    schema,
    _organisation(key=True),
    _key("language"),
    _key("word"),  # as a topic's model holds it, or a name as the dictionary's key
    _key("topic"),
    Column("day", Date),
    Column("texts", Integer),  # that a name has been in
)
nights = Table(
    "nights", schema, _id(), _organisation(), Column("day", Date), Column("steps", JSON), Column("ended", Double)
)
