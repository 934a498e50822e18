PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE aired (
        id INTEGER PRIMARY KEY,
        at REAL NOT NULL,            -- Unix time at which its last byte was sent, or it was dropped
        clock_trusted INTEGER NOT NULL,
        output TEXT NOT NULL,
        kind TEXT NOT NULL,          -- word, continuation, new row, erase word, clear
        text TEXT NOT NULL,
        language TEXT,
        source TEXT NOT NULL,        -- speech, voice, gamepad, command
        respeaker TEXT,
        delay_s REAL NOT NULL,
        outcome TEXT NOT NULL        -- dropped, sent, answered, echoed
    , confidence REAL, length_s REAL);
INSERT INTO "aired" VALUES(1,1772492403.0,1,'/dev/ttyS0','word','Gaspé','fr','speech','Zoé',1.5,'echoed',0.75,0.5);
INSERT INTO "aired" VALUES(2,1772492403.0,1,'/dev/ttyS0','continuation','!','fr','gamepad','Zoé',1.0,'echoed',1.0,0.0);
INSERT INTO "aired" VALUES(3,1772492404.0,1,'/dev/ttyS0','new row','',NULL,'command',NULL,0.5,'sent',NULL,NULL);
INSERT INTO "aired" VALUES(4,1772492405.0,1,'/dev/ttyS0','word','lost','en','speech',NULL,1.0,'dropped',0.5,1.0);
CREATE TABLE events (id INTEGER PRIMARY KEY, at REAL NOT NULL, clock_trusted INTEGER NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES(1,1772492400.0,1,'On air.');
CREATE TABLE recordings (
        id INTEGER PRIMARY KEY,
        at REAL NOT NULL,
        clock_trusted INTEGER NOT NULL,
        respeaker TEXT NOT NULL,
        file TEXT NOT NULL
    );
INSERT INTO "recordings" VALUES(1,1772492401.0,1,'Zoé','000000001-5d3f6c83.wav');
CREATE INDEX aired_by_time ON aired (at);
CREATE INDEX events_by_time ON events (at);
CREATE INDEX recordings_by_time ON recordings (at);
COMMIT;
