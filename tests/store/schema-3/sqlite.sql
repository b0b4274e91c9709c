BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE concepts (
	id TEXT NOT NULL,
	kind TEXT NOT NULL,
	label TEXT NOT NULL,
	property TEXT,
	picture TEXT,
	link TEXT,
	description TEXT,
	PRIMARY KEY (id)
);
INSERT INTO "concepts" VALUES('1','item','Irises',NULL,'1.jpg',NULL,NULL);
INSERT INTO "concepts" VALUES('2','item','Étang',NULL,NULL,NULL,NULL);
INSERT INTO "concepts" VALUES('flowers','topic','Flowers','theme',NULL,NULL,NULL);
INSERT INTO "concepts" VALUES('nature','topic','Nature','theme',NULL,NULL,NULL);
CREATE TABLE erased (
	digest TEXT NOT NULL,
	until DOUBLE NOT NULL,
	PRIMARY KEY (digest)
);
INSERT INTO "erased" VALUES('fe812ede24d0a3d213f1ec2e61619562',1.79908290463126420977e+09);
CREATE TABLE head (
	log BIGINT NOT NULL,
	catalog BIGINT NOT NULL,
	model BIGINT NOT NULL,
	erasures BIGINT NOT NULL,
	keys BIGINT NOT NULL,
	low DOUBLE NOT NULL,
	high DOUBLE NOT NULL,
	step DOUBLE
);
INSERT INTO "head" VALUES(13,3,0,2,1,0.5,5.0,0.5);
CREATE TABLE keys (
	digest TEXT NOT NULL,
	created DOUBLE NOT NULL,
	PRIMARY KEY (digest)
);
INSERT INTO "keys" VALUES('0000000000000000000000000000000000000000000000000000000000000000',1700000000.0);
CREATE TABLE links (
	item TEXT NOT NULL,
	property TEXT NOT NULL,
	topic TEXT NOT NULL
);
INSERT INTO "links" VALUES('1','theme','flowers');
INSERT INTO "links" VALUES('2','theme','nature');
INSERT INTO "links" VALUES('flowers','broader','nature');
CREATE TABLE log (
	position INTEGER NOT NULL,
	user TEXT NOT NULL,
	item TEXT NOT NULL,
	event TEXT NOT NULL,
	rating DOUBLE,
	trial INTEGER NOT NULL,
	time DOUBLE,
	at_random BOOLEAN,
	origin TEXT,
	id TEXT,
	is_current BOOLEAN NOT NULL,
	PRIMARY KEY (position)
);
INSERT INTO "log" VALUES(3,'ann','1','rating',3.0,1,1700000000.25,NULL,NULL,'first',1);
INSERT INTO "log" VALUES(4,'ann','1','rerating',4.0,2,1700086400.25,1,'round 2',NULL,1);
INSERT INTO "log" VALUES(5,'ann','2','rating',1.0,1,1700172800.25,NULL,NULL,NULL,0);
INSERT INTO "log" VALUES(6,'ann','2','correction',5.0,1,1700259200.25,NULL,NULL,NULL,1);
INSERT INTO "log" VALUES(7,'ann','3','rating',2.0,1,1700345600.25,NULL,NULL,NULL,0);
INSERT INTO "log" VALUES(8,'ann','3','removal',NULL,1,1700432000.25,NULL,NULL,NULL,1);
INSERT INTO "log" VALUES(9,'ann','flowers','unknown',NULL,1,1700518400.25,NULL,NULL,NULL,1);
INSERT INTO "log" VALUES(11,'visitor:study-1','1','rating',4.0,1,1701000100.0,NULL,'study:1:1','study:1:1:0',1);
INSERT INTO "log" VALUES(12,'visitor:study-1','2','unknown',NULL,1,1701000101.0,NULL,'study:1:1','study:1:1:1',0);
INSERT INTO "log" VALUES(13,'visitor:study-1','2','rating',2.5,1,1701086502.0,1,'study:1:2','study:1:2:1',1);
CREATE TABLE model_parts (
	part INTEGER NOT NULL,
	content BLOB NOT NULL,
	PRIMARY KEY (part)
);
CREATE TABLE participants (
	user TEXT NOT NULL,
	study INTEGER NOT NULL,
	number INTEGER NOT NULL,
	token TEXT NOT NULL,
	PRIMARY KEY (user)
);
INSERT INTO "participants" VALUES('visitor:study-1',1,1,'link-1');
INSERT INTO "participants" VALUES('visitor:study-2',1,2,'link-2');
CREATE TABLE rated_topics (
	id TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "rated_topics" VALUES('blue');
CREATE TABLE refits (
	number INTEGER NOT NULL,
	state TEXT NOT NULL,
	reason TEXT NOT NULL,
	requested DOUBLE NOT NULL,
	started DOUBLE,
	finished DOUBLE,
	report TEXT,
	PRIMARY KEY (number)
);
INSERT INTO "refits" VALUES(1,'failed','requested',1700000000.0,NULL,NULL,'Out of memory.');
CREATE TABLE settings (
	name TEXT NOT NULL,
	value TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('scale_is_declared','true');
INSERT INTO "settings" VALUES('images','"/srv/art"');
INSERT INTO "settings" VALUES('erasure_salt','"8439affcd2897361a87e05ec42ba16b4"');
CREATE TABLE studies (
	number INTEGER NOT NULL,
	name TEXT NOT NULL,
	design TEXT NOT NULL,
	invited INTEGER NOT NULL,
	created DOUBLE NOT NULL,
	closed DOUBLE,
	PRIMARY KEY (number)
);
INSERT INTO "studies" VALUES(1,'Twice','{"kind": "item", "by_popularity": ["2", "1"], "shuffled": ["1", "2"], "rounds": [["random", 0], ["popular", 86400]], "allows_free_use": true, "welcome": "Welcome, all.", "examples": {}}',2,1701000000.0,NULL);
INSERT INTO "studies" VALUES(2,'Thèmes','{"kind": "topic", "by_popularity": ["flowers"], "shuffled": ["flowers"], "rounds": [["obscure", 0]], "allows_free_use": false, "welcome": "", "examples": {"flowers": ["1"]}}',0,1701000001.0,1701000002.0);
CREATE TABLE withdrawn (
	id TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "withdrawn" VALUES('3');
CREATE INDEX log_by_pair ON log (user, item, is_current);
CREATE UNIQUE INDEX log_by_id ON log (user, id) WHERE id IS NOT NULL;
CREATE INDEX links_by_item ON links (item);
CREATE UNIQUE INDEX studies_by_name ON studies (name);
CREATE UNIQUE INDEX participants_by_study ON participants (study, number);
CREATE UNIQUE INDEX participants_by_token ON participants (token);
COMMIT;
