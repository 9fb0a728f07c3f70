name: pgreflex console
description: The console and the admin API of pgreflex
metadata:
  config:
    - quarkus.pgreflex.console.
