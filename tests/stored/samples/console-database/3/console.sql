PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE corrections (
        aired INTEGER PRIMARY KEY,   -- the word's row in the as-aired log
        spoken REAL NOT NULL,
        text TEXT NOT NULL,          -- empty if nothing was said
        name TEXT NOT NULL,
        made REAL NOT NULL
    );
INSERT INTO "corrections" VALUES(1,1772492401.0,'Percé','Zoé',1772492409.0);
CREATE TABLE erased (started REAL NOT NULL, ends REAL NOT NULL);
INSERT INTO "erased" VALUES(1.0,2.0);
CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        started REAL NOT NULL,
        ends REAL NOT NULL,
        audience TEXT,               -- the secret part of the phones' address, while that is on
        phones_until REAL NOT NULL
    );
INSERT INTO "events" VALUES(1,'Conseil d''avril',1772492400.0,100000000000.0,'test-only',1772499600.0);
CREATE TABLE scripts (id INTEGER PRIMARY KEY, event INTEGER, name TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "scripts" VALUES(1,1,'ordre.txt','Bonsoir.
Ça va ?');
CREATE TABLE sessions (
        digest TEXT PRIMARY KEY,
        name TEXT NOT NULL COLLATE NOCASE,
        made REAL NOT NULL
    );
INSERT INTO "sessions" VALUES('bb310ae75eb4a77421ea0d52b9db9a10d93be149185126cbfdada35d55c970e9','Zoé',1772492400.0);
CREATE TABLE tokens (name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL, digest TEXT NOT NULL);
INSERT INTO "tokens" VALUES('playout','automation','bb310ae75eb4a77421ea0d52b9db9a10d93be149185126cbfdada35d55c970e9');
CREATE TABLE users (
        name TEXT PRIMARY KEY COLLATE NOCASE,
        role TEXT NOT NULL,
        password TEXT NOT NULL,      -- argon2
        may_record INTEGER           -- NULL until they have been asked
    , is_on_a_label INTEGER NOT NULL DEFAULT 0);
INSERT INTO "users" VALUES('engineer','engineer','$argon2id$v=19$m=65536,t=3,p=4$Fc+XdlWAs1zYOCwHjIqQXA$pZNRu0f/h4BCSsJipiizJX7jUed+HbhjB7fLgyWy2YY',NULL,1);
INSERT INTO "users" VALUES('Zoé','respeaker','$argon2id$v=19$m=65536,t=3,p=4$MhxU3xNlvymyZE1AkLGRog$zb2feP1G2k+O2g5PBsfio5C50wBQsKyB7EF84eusVVs',1,0);
CREATE INDEX corrections_by_time ON corrections (spoken);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',1);
COMMIT;
