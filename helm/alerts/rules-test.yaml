# promtool test rules rules-test.yaml
rule_files: [rules.yaml]
tests:
  - name: only the server that stays nearly full
    interval: 1m
    input_series:
      - series: 'keyjournal_memcached_headroom_bytes{server="a"}'
        values: 5x20
      - series: 'keyjournal_memcached_headroom_bytes{server="b"}'
        values: 50x20
      - series: 'keyjournal_memcached_limit_bytes{server="a"}'
        values: 100x20
      - series: 'keyjournal_memcached_limit_bytes{server="b"}'
        values: 100x20
    promql_expr_test:
      - expr: &firing count without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 5m
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="KeyjournalServerNearlyFull", server="a"}', value: 1}

  - name: a server that no node reaches
    interval: 1m
    input_series:
      - series: 'keyjournal_memcached_up{server="a", instance="1"}'
        values: 0x9
      - series: 'keyjournal_memcached_up{server="b", instance="1"}'
        values: 0x9
      - series: 'keyjournal_memcached_up{server="b", instance="2"}'
        values: 1x9
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="KeyjournalServerUnreachable", server="a"}', value: 1}

  - name: losses of a known cause, once for all nodes, until they stop
    interval: 1m
    input_series:
      - series: 'keyjournal_lost_keys_total{cause="evicted", instance="1"}'
        values: 0 0 7x30
      - series: 'keyjournal_lost_keys_total{cause="evicted", instance="2"}'
        values: 0 0 7x30
      - series: 'keyjournal_lost_keys_total{cause="unknown", instance="1"}'
        values: 0+100x30
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="KeyjournalEarlyLosses", cause="evicted"}', value: 1}
      - expr: *firing
        eval_time: 25m

  - name: a new gap, and not an old one
    interval: 1m
    input_series:
      - series: 'keyjournal_journal_gaps_total{pool="new"}'
        values: 3 3 4x9
      - series: 'keyjournal_journal_gaps_total{pool="old"}'
        values: 3x11
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="KeyjournalJournalGap", pool="new"}', value: 1}

  - name: lag that lasts, and not a burst
    interval: 1m
    input_series:
      - series: 'keyjournal_index_lag_events{pool="slow"}'
        values: 200000x9
      - series: 'keyjournal_index_lag_events{pool="burst"}'
        values: 0x5 200000x3
      - series: 'keyjournal_vault_lag_events{pool="slow"}'
        values: 20000x9
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="KeyjournalIndexLag", pool="slow"}', value: 1}
          - {labels: '{alertname="KeyjournalVaultLag", pool="slow"}', value: 1}

  - name: a backup older than a day
    interval: 5m
    input_series:
      - series: 'keyjournal_last_snapshot_timestamp_seconds{server="stale"}'
        values: 600x330
      - series: 'keyjournal_last_snapshot_timestamp_seconds{server="fresh"}'
        values: 0+300x330
    promql_expr_test:
      - expr: *firing
        eval_time: 23h
      - expr: *firing
        eval_time: 27h
        exp_samples:
          - {labels: '{alertname="KeyjournalBackupStale", server="stale"}', value: 1}

  - name: a failed snapshot, and not a refused purge
    interval: 1m
    input_series:
      - series: 'keyjournal_job_last_failed{type="snapshot"}'
        values: 1x9
      - series: 'keyjournal_job_last_failed{type="purge"}'
        values: 1x9
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="KeyjournalJobFailed", type="snapshot"}', value: 1}

  - name: each part that is down
    interval: 1m
    input_series:
      - series: 'keyjournal_kafka_up{pool="p"}'
        values: 0x9
      - series: 'keyjournal_vault_up{pool="p"}'
        values: 0x9
      - series: 'keyjournal_store_up{pool="p"}'
        values: 1x9
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="KeyjournalPartDown", pool="p", part="Kafka"}', value: 1}
          - {labels: '{alertname="KeyjournalPartDown", pool="p", part="the vault"}', value: 1}

  - name: a sink that has gone
    interval: 1m
    input_series:
      - series: 'keyjournal_store_up{pool="p"}'
        values: 1 1 stale
      - series: 'keyjournal_index_up{pool="p"}'
        values: 1x15
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="KeyjournalRoleMissing", pool="p", role="sink"}', value: 1}

  - name: a proxy that goes on failing, and not one that failed once
    interval: 1m
    input_series:
      - series: 'keyjournal_proxy_failures_total{pool="a"}'
        values: 0+5x9
      - series: 'keyjournal_proxy_failures_total{pool="b"}'
        values: 0 0 0 0 0 0 0 5 5 5
    promql_expr_test:
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="KeyjournalProxyFailing", pool="a"}', value: 1}
