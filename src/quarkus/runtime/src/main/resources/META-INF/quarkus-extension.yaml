name: pgreflex
description: Runs procedures, Java methods, scripts and workflows when data in PostgreSQL changes
metadata:
  config:
    - quarkus.pgreflex.
