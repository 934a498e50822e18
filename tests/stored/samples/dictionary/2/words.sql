PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE agreed (key TEXT PRIMARY KEY, fields TEXT NOT NULL);
INSERT INTO "agreed" VALUES('xhekaj','["Xhekaj", "jacaille|j\u00e9ka\u00ef", "d\u0292akaj", "en", "hockey|conseil", "PLAYER", "news", "proposed", "2026-03-01", "2026-03-02"]');
CREATE TABLE agreed_at (epoch TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO "agreed_at" VALUES('epoch',7);
CREATE TABLE entries (
        key TEXT PRIMARY KEY,        -- the written form in lower case
        written TEXT NOT NULL,
        sounds_like TEXT NOT NULL,   -- several are parted by |, as topics are
        pronunciation TEXT NOT NULL,
        language TEXT NOT NULL,
        topics TEXT NOT NULL,
        word_class TEXT NOT NULL,
        origin TEXT NOT NULL,
        status TEXT NOT NULL,
        added TEXT NOT NULL,
        seen TEXT NOT NULL
    );
INSERT INTO "entries" VALUES('xhekaj','Xhekaj','jacaille|jékaï','dʒakaj','en','hockey|conseil','PLAYER','news','proposed','2026-03-01','2026-03-02');
INSERT INTO "entries" VALUES('côte-nord','Côte-Nord','','','','','','user','rejected','','');
CREATE TABLE texts (
        id INTEGER PRIMARY KEY,
        topic TEXT NOT NULL,
        language TEXT NOT NULL,
        kind TEXT NOT NULL,          -- text, script, grammar, arpa
        source TEXT NOT NULL,
        name TEXT NOT NULL,          -- of its file
        dated TEXT NOT NULL,
        digest TEXT NOT NULL,
        text TEXT NOT NULL,
        UNIQUE (topic, language, kind, digest)
    );
INSERT INTO "texts" VALUES(1,'conseil','fr','script','mairie','ordre.txt','2026-03-02','208df0d90c8b740f8d7ac6bbf21cbf5d606fc98dfb2e422d15277c748487e015','Ça va ?
Oui.');
CREATE TABLE topics (name TEXT PRIMARY KEY);
INSERT INTO "topics" VALUES('hockey');
INSERT INTO "topics" VALUES('conseil');
INSERT INTO "topics" VALUES('vide');
COMMIT;
