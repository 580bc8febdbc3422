telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  python_log_level: INFO

concurrency:
  runs:
    max_concurrent_runs: 1
run_queue:
  dequeue_interval_seconds: 1
run_monitoring:
  enabled: true

# The sensor ticks every few seconds.
retention:
  sensor:
    purge_after_days:
      skipped: 1
