-- Who waits for whom. Until the last rank starts a collective, the others wait.
WITH labels AS (
    SELECT
        rank,
        id,
        max(CASE WHEN key = 'Collective name' THEN value END) AS operation,
        max(CASE WHEN key = 'Process Group Name' THEN value END) AS team
    FROM arguments
    WHERE key IN ('Collective name', 'Process Group Name')
    GROUP BY rank, id
),
named AS (
    SELECT rank, name || coalesce(operation, '') AS name, coalesce(team, '') AS team, start_ns, end_ns
    FROM events LEFT JOIN labels USING (rank, id)
    WHERE domain = 'collective'
),
-- Collectives match by name, group and order, if all ranks of the group have the same number.
members AS (
    SELECT team, count(DISTINCT rank) AS size FROM named GROUP BY team
),
counts AS (
    SELECT team, name, rank, count(*) AS calls FROM named GROUP BY team, name, rank
),
complete AS (
    SELECT team, name
    FROM counts JOIN members USING (team)
    GROUP BY team, name, size
    HAVING size > 1 AND count(*) = size AND min(calls) = max(calls)
),
matched AS (
    SELECT *, row_number() OVER (PARTITION BY team, name, rank ORDER BY start_ns) AS nth
    FROM named JOIN complete USING (team, name)
),
-- All ranks leave a collective together, which tells how far their clocks are from the first rank's.
distances AS (
    SELECT team, rank, first_value(end_ns) OVER (PARTITION BY team, name, nth ORDER BY rank) - end_ns AS offset_ns
    FROM matched
),
ordered AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY team, rank ORDER BY offset_ns) AS place,
        count(*) OVER (PARTITION BY team, rank) AS places
    FROM distances
),
clocks AS (
    SELECT team, rank, offset_ns FROM ordered WHERE place = floor(places / 2) + 1
),
aligned AS (
    SELECT team, name, nth, rank, start_ns + offset_ns AS start_ns, end_ns + offset_ns AS end_ns
    FROM matched JOIN clocks USING (team, rank)
),
waits AS (
    SELECT
        *,
        least(max(start_ns) OVER (PARTITION BY team, name, nth), end_ns) - start_ns AS waiting_ns,
        row_number() OVER (PARTITION BY team, name, nth ORDER BY start_ns DESC, rank DESC) = 1 AS is_last
    FROM aligned
),
blamed AS (
    SELECT *, CASE WHEN is_last THEN sum(waiting_ns) OVER (PARTITION BY team, name, nth) ELSE 0 END AS caused_ns
    FROM waits
)
SELECT
    rank,
    sum(waiting_ns) AS waiting_ns,
    count(CASE WHEN caused_ns > 0 THEN 1 END) AS times_last,
    sum(caused_ns) AS caused_waiting_ns
FROM blamed
GROUP BY rank
ORDER BY caused_waiting_ns DESC, rank
