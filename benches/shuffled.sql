-- An .rpd of 100 million kernels on one queue, stored in shuffled order, each linked to one of a million graph launches.
-- `sqlite3 shuffled.rpd < benches/shuffled.sql` writes it, and `wavelens bench shuffled.rpd` measures its import.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string TEXT);
CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid INTEGER, tid INTEGER, start INTEGER, "end" INTEGER, apiName_id INTEGER);
CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId INTEGER, queueId INTEGER, start INTEGER, "end" INTEGER,
    description_id INTEGER, opType_id INTEGER);
CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id INTEGER, op_id INTEGER);

CREATE TEMP TABLE thousand AS WITH RECURSIVE counting (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counting WHERE n < 999) SELECT n FROM counting;
CREATE TEMP VIEW million AS SELECT 1000 * a.n + b.n AS n FROM thousand a CROSS JOIN thousand b;
-- The factor shares no divisor with the count, so each place in time is taken once.
CREATE TEMP VIEW kernels AS SELECT n, n * 61803399 % 100000000 AS place
    FROM (SELECT 1000000 * a.n + b.n AS n FROM thousand a CROSS JOIN million b WHERE a.n < 100);

INSERT INTO rocpd_string SELECT n, 'kernel_' || n FROM thousand UNION ALL VALUES (1000, 'Task'), (1001, 'hipGraphLaunch');
INSERT INTO rocpd_api SELECT n, 1, 1, 1000000 * n, 1000000 * n + 50000, 1001 FROM million;
INSERT INTO rocpd_op SELECT n, 0, 0, 10000 * place + 60000, 10000 * place + 62000 + n % 7001, n % 997, 1000 FROM kernels;
INSERT INTO rocpd_api_ops SELECT n, place / 100, n FROM kernels;
