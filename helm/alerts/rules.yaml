# Prometheus alert rules: list this file under rule_files, or let the chart install it. Every node
# reports its whole pool, hence max and min where one might expect a sum.
groups:
  - name: keyjournal
    rules:
      - alert: KeyjournalServerNearlyFull
        expr: min by (pool, server) (keyjournal_memcached_headroom_bytes / keyjournal_memcached_limit_bytes) < 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.server }} has under 10% of its memory left, and is about to evict live keys."

      - alert: KeyjournalServerUnreachable
        expr: max by (pool, server) (keyjournal_memcached_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.server }} does not answer."

      # The cause unknown is left out: it includes each delete by a client without the library.
      - alert: KeyjournalEarlyLosses
        expr: max by (pool, server, cause) (increase(keyjournal_lost_keys_total{cause!="unknown"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Keys on {{ $labels.server }} went before their deadline: {{ $labels.cause }}. 'keyjournal lost' lists them."

      - alert: KeyjournalJournalGap
        expr: max by (pool) (increase(keyjournal_journal_gaps_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The journal of {{ $labels.pool }} lacks events. A restore doubts their keys until a reconcile has closed the gap."

      - alert: KeyjournalIndexLag
        expr: max by (pool) (keyjournal_index_lag_events) > 100000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The index of {{ $labels.pool }} is far behind the journal, so lists of keys are out of date."

      - alert: KeyjournalVaultLag
        expr: max by (pool) (keyjournal_vault_lag_events) > 10000
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The vault of {{ $labels.pool }} is behind the journal, so new guarded values are unprotected."

      # A server that has no snapshot reports 0; the wait gives a new pool time for its first.
      - alert: KeyjournalBackupStale
        expr: time() - max by (pool, server) (keyjournal_last_snapshot_timestamp_seconds) > 24 * 3600
        for: 2h
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.server }} has no good snapshot from the last day."

      - alert: KeyjournalJobFailed
        expr: max by (pool, type) (keyjournal_job_last_failed{type=~"snapshot|verify|reconcile"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The latest {{ $labels.type }} of {{ $labels.pool }} failed. 'keyjournal jobs' gives the cause."

      - alert: KeyjournalPartDown
        expr: >-
          label_replace(max by (pool) (keyjournal_kafka_up), "part", "Kafka", "", "") == 0
          or label_replace(max by (pool) (keyjournal_index_up), "part", "the index", "", "") == 0
          or label_replace(max by (pool) (keyjournal_store_up), "part", "the store", "", "") == 0
          or label_replace(max by (pool) (keyjournal_vault_up), "part", "the vault", "", "") == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "For the pool {{ $labels.pool }}, {{ $labels.part }} does not answer."

      # A role with no node reports nothing, which would silence the rules above.
      - alert: KeyjournalRoleMissing
        expr: >-
          label_replace(
            max by (pool) (max_over_time(keyjournal_index_up[1d])) unless on (pool) keyjournal_index_up,
            "role", "index", "", "")
          or label_replace(
            max by (pool) (max_over_time(keyjournal_store_up[1d])) unless on (pool) keyjournal_store_up,
            "role", "sink", "", "")
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.role }} node of {{ $labels.pool }} reports any more."

      - alert: KeyjournalProxyFailing
        expr: sum by (pool) (increase(keyjournal_proxy_failures_total[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "A proxy of {{ $labels.pool }} fails requests, because a server, Kafka or the vault does not answer it."
