"""Who may use the console."""

import secrets
import time
from pathlib import Path
from typing import Literal, NamedTuple

from decoder_core.words.spelling import tidy
from firmware.errors import BoxError
from firmware.passwords import SESSION_S, checked_name, digest, hashed, is_right
from firmware.store.console import console_store
from firmware.voices.forgetting import forget_voice
from firmware.voices.shelf import key_of

Right = Literal["watch", "operate", "prepare", "administer"]
RIGHTS: dict[str, tuple[Right, ...]] = {
    "monitor": ("watch",),
    "automation": ("watch", "operate"),
    "respeaker": ("watch", "operate", "prepare"),
    "engineer": ("watch", "operate", "prepare", "administer"),
}
RENEW_EVERY_S = 3600
PEOPLE, PROGRAMS = ("respeaker", "engineer"), ("monitor", "automation")


class LabelPasswordError(BoxError):
    status = 428  # of the answer


def _plain(password: str) -> str:
    return "".join(filter(str.isalnum, password.lower()))


class Caller(NamedTuple):
    name: str
    role: str
    may_record: bool | None = None


class Accounts:
    def __init__(self, home: Path) -> None:
        self._home = home

    def everyone(self) -> list[Caller]:
        with console_store(self._home) as store:
            return [
                Caller(*row)
                for row in store.execute("SELECT name, role FROM users UNION SELECT name, role FROM tokens")
            ]

    def set_user(self, name: str, role: str, password: str, *, is_on_a_label: bool = False) -> None:
        name, stored = self._checked(name, role, PEOPLE), hashed(password)
        with console_store(self._home) as store:
            change = "ON CONFLICT DO UPDATE SET role = ?2, password = ?3, is_on_a_label = ?4"
            store.execute(
                f"INSERT INTO users VALUES (?1, ?2, ?3, NULL, ?4) {change}", [name, role, stored, is_on_a_label]
            )
            store.execute("DELETE FROM sessions WHERE name = ?", [name])

    def add_token(self, name: str, role: str) -> str:
        name, token = self._checked(name, role, PROGRAMS), secrets.token_urlsafe(32)
        with console_store(self._home) as store:
            store.execute("INSERT OR REPLACE INTO tokens VALUES (?, ?, ?)", [name, role, digest(token)])
        return token

    def remove(self, name: str) -> None:
        """A person's voice goes first, so that a removal that was cut off can be asked for again."""
        if any(each.role in PEOPLE and key_of(each.name) == key_of(name) for each in self.everyone()):
            forget_voice(self._home, name)
        with console_store(self._home) as store:
            tables = ("users", "tokens", "sessions")
            if not sum(store.execute(f"DELETE FROM {table} WHERE name = ?", [tidy(name)]).rowcount for table in tables):
                raise BoxError(f"There is no account or token '{name}'. See 'captionbox user list'.")

    def sign_in(self, name: str, password: str, new_password: str = "") -> str | None:
        """A new session. A password that is printed on a label opens none: it can only be replaced."""
        with console_store(self._home) as store:
            user = store.execute("SELECT * FROM users WHERE name = ?", [tidy(name).strip()]).fetchone()
        if not is_right(password, user and user["password"]):
            return None
        if user["is_on_a_label"]:
            if not new_password or _plain(password) in _plain(new_password):
                raise LabelPasswordError("That password is on the box's label. Choose another, to replace it.")
            self.set_user(user["name"], user["role"], new_password)
        session, now = secrets.token_urlsafe(32), time.time()
        with console_store(self._home) as store:
            store.execute("DELETE FROM sessions WHERE abs(made - ?) > ?", [now, SESSION_S])
            store.execute("INSERT INTO sessions VALUES (?, ?, ?)", [digest(session), user["name"], now])
        return session

    def sign_out(self, session: str) -> None:
        with console_store(self._home) as store:
            store.execute("DELETE FROM sessions WHERE digest = ?", [digest(session)])

    def renew(self, session: str) -> None:
        change = "UPDATE sessions SET made = :now WHERE digest = :digest AND abs(made - :now) > :every"
        with console_store(self._home) as store:
            store.execute(change, {"now": time.time(), "digest": digest(session), "every": RENEW_EVERY_S})

    def of_session(self, session: str) -> Caller | None:
        query = (
            "SELECT name, role, may_record FROM users JOIN sessions USING (name) WHERE digest = ? AND abs(made - ?) < ?"
        )
        with console_store(self._home) as store:
            row = store.execute(query, [digest(session), time.time(), SESSION_S]).fetchone()
        return Caller(row[0], row[1], None if row[2] is None else bool(row[2])) if row else None

    def of_token(self, token: str) -> Caller | None:
        with console_store(self._home) as store:
            row = store.execute("SELECT name, role FROM tokens WHERE digest = ?", [digest(token)]).fetchone()
        return Caller(*row) if row else None

    def set_consent(self, name: str, may_record: bool) -> None:
        with console_store(self._home) as store:
            store.execute("UPDATE users SET may_record = ? WHERE name = ?", [may_record, name])

    def _checked(self, name: str, role: str, roles: tuple[str, ...]) -> str:
        name = checked_name(name)
        if role not in roles:
            raise BoxError(f"The role is {' or '.join(roles)}.")
        if any(each.name.lower() == name.lower() and each.role not in roles for each in self.everyone()):
            raise BoxError(f"'{name}' is taken. An account and a token need different names.")
        return name
