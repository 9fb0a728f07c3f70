package io.pgreflex.migration;

import java.util.List;
import java.util.Locale;

/** Migrations that change rows without events. Each has a table of its own, with a column v. */
enum Migration {
  DEFAULT("ALTER TABLE @ ADD w int NOT NULL DEFAULT 7"),
  VOLATILE_DEFAULT("ALTER TABLE @ ADD w float8 DEFAULT random()"),
  RENAME("ALTER TABLE @ RENAME note TO remark"),
  SWAP_NAMES(
      "ALTER TABLE @ RENAME v TO x; ALTER TABLE @ RENAME code TO v; ALTER TABLE @ RENAME x TO code"),
  SUCCEED(
      "ALTER TABLE @ ADD v2 int",
      "UPDATE @ SET v2 = v * 2",
      "ALTER TABLE @ DROP v",
      "ALTER TABLE @ RENAME v2 TO v"),
  DROP_AND_ADD("ALTER TABLE @ DROP v; ALTER TABLE @ ADD v int"),
  RETYPE("ALTER TABLE @ ALTER v TYPE bigint USING v * 100"),
  REWRITE("ALTER TABLE @ ALTER v TYPE int USING v * 100"),
  TEXT_TO_NUMBER("ALTER TABLE @ ALTER note TYPE int USING length(note)"),
  LABEL(Shape.ENUM, "ALTER TYPE @_size RENAME VALUE 'm' TO 'medium'"),
  NEW_LABEL(Shape.ENUM, "ALTER TYPE @_size ADD VALUE 'xl'", "UPDATE @ SET v = 'xl' WHERE id = 1"),
  PASSING_LABEL(
      Shape.ENUM,
      "ALTER TYPE @_size ADD VALUE 'x'",
      "UPDATE @ SET v = 'x' WHERE id = 1",
      "ALTER TYPE @_size RENAME VALUE 'x' TO 'xl'"),
  PASSING_LABEL_OF_A_FIELD(
      Shape.COMPOSITE,
      "ALTER TYPE @_size ADD VALUE 'x'",
      "UPDATE @ SET v.sizes = '{x}' WHERE id = 1",
      "ALTER TYPE @_size RENAME VALUE 'x' TO 'xl'"),
  PARTITION_MADE_FILLED_AND_TRUNCATED(
      Shape.PARTITIONED,
      "CREATE TABLE @_next PARTITION OF @ FOR VALUES FROM (100) TO (200); INSERT INTO @ VALUES (100, 1, '', 100); TRUNCATE @_next; INSERT INTO @ VALUES (101, 1, '', 101)"),
  LABEL_AND_BACK(
      Shape.ENUM,
      "ALTER TYPE @_size RENAME VALUE 's' TO 'x'; ALTER TYPE @_size RENAME VALUE 'm' TO 's'; UPDATE @ SET code = code; ALTER TYPE @_size RENAME VALUE 's' TO 'm'; ALTER TYPE @_size RENAME VALUE 'x' TO 's'"),
  NEW_COMPOSITE(
      "CREATE TYPE @_pair AS (a int); ALTER TABLE @ ADD w @_pair; UPDATE @ SET w = ROW(1); ALTER TYPE @_pair ADD ATTRIBUTE b int"),
  PASSING_ROWS(
      Shape.PARTITIONED,
      "CREATE TABLE @_more PARTITION OF @ FOR VALUES FROM (100) TO (200)",
      "INSERT INTO @ VALUES (100, 1, '', 100)",
      "TRUNCATE @_more"),
  OTHER_TYPE("ALTER TABLE @ ALTER v TYPE uuid USING md5(v::text)::uuid"),
  RENAME_KEY("ALTER TABLE @ RENAME id TO pk"),
  OTHER_KEY("ALTER TABLE @ DROP CONSTRAINT @_pkey, ADD PRIMARY KEY (code)"),
  REWRITE_KEY("ALTER TABLE @ ALTER id TYPE bigint USING id + 5"),
  FIRST_KEY(Shape.KEYLESS, "ALTER TABLE @ ADD PRIMARY KEY (id), REPLICA IDENTITY DEFAULT"),
  RELOAD_PARTITION(
      Shape.PARTITIONED,
      "TRUNCATE @_low",
      "INSERT INTO @ VALUES (1, 5, 'new', 1)",
      "ANALYZE @_low"),
  TRUNCATE_LEAVES(Shape.PARTITIONED, "TRUNCATE @_low, @_high"),
  TRUNCATE_AND_ADD(Shape.PARTITIONED, "ALTER TABLE @ ADD w int DEFAULT 1; TRUNCATE @_low, @_high"),
  PASSING_PARTITION(
      Shape.PARTITIONED,
      "CREATE TABLE @_more PARTITION OF @ FOR VALUES FROM (100) TO (200); INSERT INTO @ VALUES (100, 1, '', 100); ALTER TABLE @ DETACH PARTITION @_more"),
  ATTACH(
      Shape.PARTITIONED,
      "CREATE TABLE @_more (LIKE @ INCLUDING ALL); INSERT INTO @_more VALUES (100, 1, '', 100)",
      "ALTER TABLE @ ATTACH PARTITION @_more FOR VALUES FROM (100) TO (200)"),
  DETACH(Shape.PARTITIONED, "ALTER TABLE @ DETACH PARTITION @_low"),
  SWAP_TABLE(
      "CREATE TABLE @_new (LIKE @ INCLUDING ALL); INSERT INTO @_new SELECT id, v + 1, note, code FROM @ WHERE id > 3; DROP TABLE @; ALTER TABLE @_new RENAME TO @");

  private static final String COLUMNS = "(id int NOT NULL, v int, note text, code int";
  private static final String FILL =
      "INSERT INTO @ SELECT i, i * 3, 'n' || i, 1000 + i FROM generate_series(1, 20) i";

  private enum Shape {
    PLAIN("CREATE TABLE @ " + COLUMNS + ", PRIMARY KEY (id));" + FILL),
    KEYLESS("CREATE TABLE @ " + COLUMNS + "); ALTER TABLE @ REPLICA IDENTITY FULL;" + FILL),
    ENUM(
        "CREATE TYPE @_size AS ENUM ('s', 'm'); CREATE TABLE @ (id int PRIMARY KEY, v @_size, code int); INSERT INTO @ VALUES (1, 's', 1), (2, 'm', 2)"),
    COMPOSITE(
        "CREATE TYPE @_size AS ENUM ('s'); CREATE TYPE @_fit AS (n int, sizes @_size[]); CREATE TABLE @ (id int PRIMARY KEY, v @_fit, code int); INSERT INTO @ VALUES (1, '(1,{s})', 1), (2, NULL, 2)"),
    PARTITIONED(
        "CREATE TABLE @ "
            + COLUMNS
            + ", PRIMARY KEY (id)) PARTITION BY RANGE (id);"
            + "CREATE TABLE @_low PARTITION OF @ FOR VALUES FROM (0) TO (10);"
            + "CREATE TABLE @_high PARTITION OF @ FOR VALUES FROM (10) TO (100);"
            + FILL);

    private final String setup;

    Shape(String setup) {
      this.setup = setup;
    }
  }

  private final Shape shape;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> steps;

  Migration(String... steps) {
    this(Shape.PLAIN, steps);
  }

  Migration(Shape shape, String... steps) {
    this.shape = shape;
    this.steps = List.of(steps);
  }

  String table() {
    return "t_" + name().toLowerCase(Locale.ROOT);
  }

  String setup() {
    return shape.setup.replace("@", table());
  }

  /** Each is a transaction. */
  String[] steps() {
    return steps.stream().map(step -> step.replace("@", table())).toArray(String[]::new);
  }
}
