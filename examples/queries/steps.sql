-- Each step over all ranks. The slowest rank sets the pace, and the other times are sums.
SELECT
    step,
    count(*) AS ranks,
    max(gpu_ns) AS slowest_ns,
    sum(compute_ns) AS compute_ns,
    sum(communication_ns) AS communication_ns,
    sum(copy_ns) AS copy_ns,
    sum(idle_ns) AS idle_ns
FROM steps
GROUP BY step
ORDER BY step
