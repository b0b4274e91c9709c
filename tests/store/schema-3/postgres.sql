CREATE TABLE alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE concepts (
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    label text NOT NULL,
    property text,
    picture text,
    link text,
    description text
);
CREATE TABLE erased (
    digest text NOT NULL COLLATE pg_catalog."C",
    until double precision NOT NULL
);
CREATE TABLE head (
    log bigint NOT NULL,
    catalog bigint NOT NULL,
    model bigint NOT NULL,
    erasures bigint NOT NULL,
    keys bigint NOT NULL,
    low double precision NOT NULL,
    high double precision NOT NULL,
    step double precision
);
CREATE TABLE keys (
    digest text NOT NULL COLLATE pg_catalog."C",
    created double precision NOT NULL
);
CREATE TABLE links (
    item text NOT NULL COLLATE pg_catalog."C",
    property text NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE log (
    "position" bigint NOT NULL,
    "user" text NOT NULL COLLATE pg_catalog."C",
    item text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL,
    rating double precision,
    trial integer NOT NULL,
    "time" double precision,
    at_random boolean,
    origin text COLLATE pg_catalog."C",
    id text COLLATE pg_catalog."C",
    is_current boolean NOT NULL
);
CREATE TABLE model_parts (
    part integer NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE participants (
    "user" text NOT NULL COLLATE pg_catalog."C",
    study integer NOT NULL,
    number integer NOT NULL,
    token text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE rated_topics (
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE refits (
    number integer NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    requested double precision NOT NULL,
    started double precision,
    finished double precision,
    report text
);
CREATE SEQUENCE refits_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE refits_number_seq OWNED BY refits.number;
CREATE TABLE settings (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL
);
CREATE TABLE studies (
    number integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    design text NOT NULL,
    invited integer NOT NULL,
    created double precision NOT NULL,
    closed double precision
);
CREATE TABLE withdrawn (
    id text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY refits ALTER COLUMN number SET DEFAULT nextval('refits_number_seq'::regclass);
INSERT INTO alembic_version VALUES ('0003');
INSERT INTO concepts VALUES ('1', 'item', 'Irises', NULL, '1.jpg', NULL, NULL);
INSERT INTO concepts VALUES ('2', 'item', 'Étang', NULL, NULL, NULL, NULL);
INSERT INTO concepts VALUES ('flowers', 'topic', 'Flowers', 'theme', NULL, NULL, NULL);
INSERT INTO concepts VALUES ('nature', 'topic', 'Nature', 'theme', NULL, NULL, NULL);
INSERT INTO erased VALUES ('2eadf78266deed6e1fbadbc76ca74f97', 1799082905.8112743);
INSERT INTO head VALUES (13, 3, 0, 2, 1, 0.5, 5, 0.5);
INSERT INTO keys VALUES ('0000000000000000000000000000000000000000000000000000000000000000', 1700000000);
INSERT INTO links VALUES ('1', 'theme', 'flowers');
INSERT INTO links VALUES ('2', 'theme', 'nature');
INSERT INTO links VALUES ('flowers', 'broader', 'nature');
INSERT INTO log VALUES (3, 'ann', '1', 'rating', 3, 1, 1700000000.25, NULL, NULL, 'first', true);
INSERT INTO log VALUES (4, 'ann', '1', 'rerating', 4, 2, 1700086400.25, true, 'round 2', NULL, true);
INSERT INTO log VALUES (5, 'ann', '2', 'rating', 1, 1, 1700172800.25, NULL, NULL, NULL, false);
INSERT INTO log VALUES (6, 'ann', '2', 'correction', 5, 1, 1700259200.25, NULL, NULL, NULL, true);
INSERT INTO log VALUES (7, 'ann', '3', 'rating', 2, 1, 1700345600.25, NULL, NULL, NULL, false);
INSERT INTO log VALUES (8, 'ann', '3', 'removal', NULL, 1, 1700432000.25, NULL, NULL, NULL, true);
INSERT INTO log VALUES (9, 'ann', 'flowers', 'unknown', NULL, 1, 1700518400.25, NULL, NULL, NULL, true);
INSERT INTO log VALUES (11, 'visitor:study-1', '1', 'rating', 4, 1, 1701000100, NULL, 'study:1:1', 'study:1:1:0', true);
INSERT INTO log VALUES (12, 'visitor:study-1', '2', 'unknown', NULL, 1, 1701000101, NULL, 'study:1:1', 'study:1:1:1', false);
INSERT INTO log VALUES (13, 'visitor:study-1', '2', 'rating', 2.5, 1, 1701086502, true, 'study:1:2', 'study:1:2:1', true);
INSERT INTO participants VALUES ('visitor:study-1', 1, 1, 'link-1');
INSERT INTO participants VALUES ('visitor:study-2', 1, 2, 'link-2');
INSERT INTO rated_topics VALUES ('blue');
INSERT INTO refits VALUES (1, 'failed', 'requested', 1700000000, NULL, NULL, 'Out of memory.');
INSERT INTO settings VALUES ('scale_is_declared', 'true');
INSERT INTO settings VALUES ('images', '"/srv/art"');
INSERT INTO settings VALUES ('erasure_salt', '"9de59352af2c93cc1692e76f4ac597ef"');
INSERT INTO studies VALUES (1, 'Twice', '{"kind": "item", "by_popularity": ["2", "1"], "shuffled": ["1", "2"], "rounds": [["random", 0], ["popular", 86400]], "allows_free_use": true, "welcome": "Welcome, all.", "examples": {}}', 2, 1701000000, NULL);
INSERT INTO studies VALUES (2, 'Thèmes', '{"kind": "topic", "by_popularity": ["flowers"], "shuffled": ["flowers"], "rounds": [["obscure", 0]], "allows_free_use": false, "welcome": "", "examples": {"flowers": ["1"]}}', 0, 1701000001, 1701000002);
INSERT INTO withdrawn VALUES ('3');
SELECT pg_catalog.setval('refits_number_seq', 1, true);
ALTER TABLE ONLY alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY concepts
    ADD CONSTRAINT concepts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY erased
    ADD CONSTRAINT erased_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY log
    ADD CONSTRAINT log_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY model_parts
    ADD CONSTRAINT model_parts_pkey PRIMARY KEY (part);
ALTER TABLE ONLY participants
    ADD CONSTRAINT participants_pkey PRIMARY KEY ("user");
ALTER TABLE ONLY rated_topics
    ADD CONSTRAINT rated_topics_pkey PRIMARY KEY (id);
ALTER TABLE ONLY refits
    ADD CONSTRAINT refits_pkey PRIMARY KEY (number);
ALTER TABLE ONLY settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY studies
    ADD CONSTRAINT studies_pkey PRIMARY KEY (number);
ALTER TABLE ONLY withdrawn
    ADD CONSTRAINT withdrawn_pkey PRIMARY KEY (id);
CREATE INDEX links_by_item ON links USING btree (item);
CREATE UNIQUE INDEX log_by_id ON log USING btree ("user", id) WHERE (id IS NOT NULL);
CREATE INDEX log_by_pair ON log USING btree ("user", item, is_current);
CREATE UNIQUE INDEX participants_by_study ON participants USING btree (study, number);
CREATE UNIQUE INDEX participants_by_token ON participants USING btree (token);
CREATE UNIQUE INDEX studies_by_name ON studies USING btree (name);
