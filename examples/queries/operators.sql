-- GPU time by operator, over all ranks.
SELECT name, sum(calls) AS calls, sum(gpu_ns) AS gpu_ns
FROM operators
GROUP BY name
ORDER BY gpu_ns DESC, name
