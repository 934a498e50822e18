PRAGMA user_version = 0;
BEGIN TRANSACTION;
CREATE TABLE aired (
	box INTEGER NOT NULL, 
	number BIGINT NOT NULL, 
	day DATE NOT NULL, 
	output TEXT, 
	text TEXT, 
	start DOUBLE, 
	"end" DOUBLE, 
	language TEXT, 
	respeaker TEXT, 
	corrected TEXT, 
	PRIMARY KEY (box, number, day), 
	FOREIGN KEY(box) REFERENCES boxes (id)
);
INSERT INTO "aired" VALUES(1,7,'2026-03-02','/dev/ttyS0','Gaspé',1772492400.0,1772492400.5,'fr','Zoé','Percé');
CREATE TABLE boxes (
	id INTEGER NOT NULL, 
	organisation INTEGER NOT NULL, 
	site INTEGER NOT NULL, 
	name TEXT, 
	"key" TEXT, 
	revoked BOOLEAN, 
	early BOOLEAN, 
	pin INTEGER, 
	watched BOOLEAN, 
	heard DOUBLE, 
	silent BOOLEAN, 
	report JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(organisation) REFERENCES organisations (id), 
	FOREIGN KEY(site) REFERENCES sites (id), 
	UNIQUE ("key")
);
INSERT INTO "boxes" VALUES(1,1,1,'Gaspé 1','92f76118972e239f42b45c26bdb36e59be7e56c92a5ffe829360c81c99787f06',0,0,NULL,1,1772492400.0,0,'{"version": "0.1.0", "release": 1, "refused": null, "alarms": {}, "on_air": false, "temperature_c": null, "free_bytes": 0, "clock": 0, "synced_at": null, "sync_fault": null}');
CREATE TABLE displaced (
	id INTEGER NOT NULL, 
	organisation INTEGER NOT NULL, 
	written TEXT, 
	what TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "displaced" VALUES(1,1,'Xhekaj','its class');
CREATE TABLE nights (
	id INTEGER NOT NULL, 
	organisation INTEGER NOT NULL, 
	day DATE, 
	steps JSON, 
	ended DOUBLE, 
	PRIMARY KEY (id), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "nights" VALUES(1,1,'2026-03-02','{"gather": {"texts": 1}}',1772492400.0);
CREATE TABLE orders (
	id INTEGER NOT NULL, 
	box INTEGER NOT NULL, 
	kind TEXT, 
	text TEXT, 
	made DOUBLE, 
	outcome TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(box) REFERENCES boxes (id)
);
INSERT INTO "orders" VALUES(1,1,'restart','',1772492400.0,'Done.');
CREATE TABLE organisations (
	id INTEGER NOT NULL, 
	name TEXT, 
	mark TEXT, 
	held BOOLEAN, 
	revision INTEGER, 
	restored INTEGER, 
	stable INTEGER, 
	staged INTEGER, 
	forgotten JSON, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
INSERT INTO "organisations" VALUES(1,'main','test-only',0,1,0,2,NULL,'{"abababababababababababababababab": 1772492400.0}');
CREATE TABLE releases (
	organisation INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	made DOUBLE, 
	note TEXT, 
	files JSON, 
	PRIMARY KEY (organisation, number), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "releases" VALUES(1,1,1772492400.0,'As installed','{}');
INSERT INTO "releases" VALUES(1,2,1772492400.0,'A night','{"adapter.npz": "95a7ad8c415eb672a9234fb7355336398f25224a4498f6f77e441477f7fcac54", "topics/weather.fr.npz": "d55b179625eddb11f50e77ddd1bb9660f7373879e56123ffdc1e0a9d9ff30428"}');
CREATE TABLE seen (
	organisation INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	PRIMARY KEY (organisation, digest), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "seen" VALUES(1,'ab');
CREATE TABLE server (
	version INTEGER, 
	epoch TEXT
);
INSERT INTO "server" VALUES(1,'test-only');
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	user TEXT, 
	made DOUBLE, 
	PRIMARY KEY (digest)
);
INSERT INTO "sessions" VALUES('bb310ae75eb4a77421ea0d52b9db9a10d93be149185126cbfdada35d55c970e9','zoé',1772492400.0);
CREATE TABLE sightings (
	organisation INTEGER NOT NULL, 
	language TEXT NOT NULL, 
	word TEXT NOT NULL, 
	topic TEXT NOT NULL, 
	day DATE, 
	texts INTEGER, 
	PRIMARY KEY (organisation, language, word, topic), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "sightings" VALUES(1,'fr','gaspé','weather','2026-03-02',3);
CREATE TABLE sites (
	id INTEGER NOT NULL, 
	organisation INTEGER NOT NULL, 
	name TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (organisation, name), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "sites" VALUES(1,1,'Gaspé');
CREATE TABLE texts (
	id INTEGER NOT NULL, 
	organisation INTEGER NOT NULL, 
	digest TEXT, 
	source TEXT, 
	language TEXT, 
	day DATE, 
	baseline BOOLEAN, 
	label TEXT, 
	topics JSON, 
	night DATE, 
	text TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "texts" VALUES(1,1,'ab','news.invalid','fr','2026-03-02',1,'weather','["weather"]','2026-03-02','Il neige
à Gaspé.');
CREATE TABLE tokens (
	digest TEXT NOT NULL, 
	site INTEGER NOT NULL, 
	name TEXT, 
	expires DOUBLE, 
	box INTEGER, 
	revoked BOOLEAN, 
	PRIMARY KEY (digest), 
	FOREIGN KEY(site) REFERENCES sites (id)
);
INSERT INTO "tokens" VALUES('bb310ae75eb4a77421ea0d52b9db9a10d93be149185126cbfdada35d55c970e9',1,'Gaspé',1807052400.0,1,0);
CREATE TABLE users (
	"key" TEXT NOT NULL, 
	name TEXT, 
	organisation INTEGER NOT NULL, 
	password TEXT, 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "users" VALUES('zoé','Zoé',1,'$argon2id$v=19$m=65536,t=3,p=4$5hd5PcYBk9ylHbBvALBfuQ$Z2Ay61Eml99N4KKd8GnLFUGZ3R+jJJ8oi4AiKI2Qr/E');
CREATE TABLE words (
	organisation INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	entry JSON, 
	status TEXT, 
	origin TEXT, 
	revision INTEGER, 
	PRIMARY KEY (organisation, "key"), 
	FOREIGN KEY(organisation) REFERENCES organisations (id)
);
INSERT INTO "words" VALUES(1,'xhekaj','["Xhekaj", ["jacaille", "j\u00e9ka\u00ef"], "d\u0292akaj", "en", ["hockey", "conseil"], "PLAYER", "news", "proposed", "2026-03-01", "2026-03-02"]','proposed','news',1);
INSERT INTO "words" VALUES(1,'côte-nord','["C\u00f4te-Nord", [], "", null, [], "", "user", "rejected", null, null]','rejected','user',1);
CREATE INDEX ix_users_organisation ON users (organisation);
CREATE INDEX ix_sites_organisation ON sites (organisation);
CREATE INDEX words_by_revision ON words (organisation, revision);
CREATE INDEX ix_displaced_organisation ON displaced (organisation);
CREATE INDEX ix_texts_digest ON texts (digest);
CREATE INDEX ix_texts_organisation ON texts (organisation);
CREATE INDEX ix_nights_organisation ON nights (organisation);
CREATE INDEX ix_tokens_site ON tokens (site);
CREATE INDEX ix_boxes_organisation ON boxes (organisation);
CREATE INDEX ix_boxes_site ON boxes (site);
CREATE INDEX ix_orders_box ON orders (box);
CREATE INDEX aired_by_time ON aired (box, start);
COMMIT;
