# Alert rules for pgreflex; docs/monitoring.md explains them.
# A standby reports the active host's figures too, so each rule takes the max over the hosts.
groups:
  - name: pgreflex
    rules:
      - alert: PgreflexAbsent
        expr: absent(pgreflex_state)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No pgreflex host is reporting.
          description: Its slots keep WAL until a host runs again. Start one, or run `pgreflex teardown`.

      - alert: PgreflexStopped
        expr: max by (job, kind, id) (pgreflex_state{state="stopped"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.kind }} {{ $labels.id }} has stopped and waits for you."
          description: The console and `pgreflex status` give the cause and the remedy.

      # Without the state among its labels, going from one of these to another keeps the timer running.
      - alert: PgreflexDown
        expr: max by (job, kind, id) (pgreflex_state{state=~"down|full"} or pgreflex_state{kind="source", state="standing by"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.kind }} {{ $labels.id }} has not worked for 5 minutes."
          description: It is retried by itself and nothing is dropped. `pgreflex status` gives the cause.

      - alert: PgreflexWalNearLimit
        expr: max by (job, id) (1 - pgreflex_wal_headroom_bytes / pgreflex_wal_limit_bytes) > 0.75
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The slot of source {{ $labels.id }} has used {{ $value | humanizePercentage }} of its WAL limit."
          description: Past the limit the slot is lost. Mend what holds the source back, or raise max_slot_wal_keep_size.

      # The time left assumes that nothing is confirmed, so it counts only while the headroom shrinks.
      - alert: PgreflexWalRunningOut
        expr: >-
          min by (job, id) (pgreflex_wal_time_left_seconds) < 3600
          and min by (job, id) (predict_linear(pgreflex_wal_headroom_bytes[15m], 3600)) < 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The slot of source {{ $labels.id }} reaches its WAL limit in {{ $value | humanizeDuration }}."
          description: Mend what holds the source back, or raise max_slot_wal_keep_size.

      - alert: PgreflexWalRetained
        expr: max by (job, id) (pgreflex_wal_retained_bytes unless pgreflex_wal_limit_bytes) > 10 * 2^30
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The server keeps {{ $value | humanize1024 }}B of WAL for source {{ $labels.id }}, with no limit."
          description: This can fill its disk. Look for a paused or failing source, or a long transaction.

      - alert: PgreflexLagging
        expr: >-
          max by (job, kind, id) (pgreflex_lag_seconds) > 300
          unless on (job, kind, id) pgreflex_state{state=~"paused|down|waiting"}
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.kind }} {{ $labels.id }} is {{ $value | humanizeDuration }} behind."
          description: For a reaction, raise its concurrency or speed up its target.

      - alert: PgreflexBacklogNearLimit
        expr: max by (job, id) (pgreflex_backlog_bytes / pgreflex_backlog_limit_bytes) > 0.8
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "The backlog of reaction {{ $labels.id }} is at {{ $value | humanizePercentage }} of its limit."
          description: At the limit its source waits, and all other reactions with it. Mend or resume it, or raise backlogLimitMb.

      - alert: PgreflexOrphaned
        expr: max by (job, kind, id) (pgreflex_state{state="orphaned"})
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.kind }} {{ $labels.id }} has left the config, and its state is kept."
          description: Its backlog fills, or its slot keeps WAL. Put it back, or run `pgreflex forget`.

      - alert: PgreflexMissedChanges
        expr: max by (job, kind, id) (pgreflex_missed_changes) > 0
        labels: { severity: warning }
        annotations:
          summary: "The reaction {{ $labels.id }} has missed changes."
          description: "`pgreflex status` gives the cause. Correct its target, and run `pgreflex acknowledge`."

      - alert: PgreflexRowsDiffer
        expr: max by (job, kind, id) (pgreflex_verify_differing_rows) > 0
        labels: { severity: warning }
        annotations:
          summary: "Rows of the {{ $labels.kind }} {{ $labels.id }} differ from their source."
          description: "`pgreflex verify --repair` lists and mends them."

      - alert: PgreflexDeadLetters
        expr: max by (job, kind, id) (pgreflex_dead_letters) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.kind }} {{ $labels.id }} has {{ $value }} dead letters."
          description: Later events of their keys may be waiting. Replay or discard them with `pgreflex dead-letters`.

      - alert: PgreflexNotifyQueueFilling
        expr: max by (job, id) (pgreflex_notify_queue_usage_ratio) > 0.25
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The NOTIFY queue behind source {{ $labels.id }} is {{ $value | humanizePercentage }} full."
          description: When it is full, every transaction that calls NOTIFY fails. Look for a listener in a long transaction.
