package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.template.BoundSql;
import io.pgreflex.value.ExactJson;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a query, whose rows become the body. The server converts them to JSON. */
record QueryStep(StepBinding binding, Output output) implements DatabaseStep.Work {
  private static final int MAX_ROWS = 100_000;
  private static final int FETCH = 1000;
  private static final AtomicLong CURSORS = new AtomicLong();

  enum Output {
    SELECT_LIST,
    SELECT_ONE,
    STREAM_LIST
  }

  @Override
  public void apply(
      WorkflowMessage message, StepConnection connection, Consumer<WorkflowMessage> next) {
    BoundSql query = binding.of(message).get(0);
    Consumer<@Nullable Object> answer = body -> next.accept(message.withBody(body, false));
    switch (output) {
      case SELECT_LIST -> answer.accept(list(query, connection));
      case SELECT_ONE -> answer.accept(one(query, connection));
      case STREAM_LIST -> stream(query, connection, answer);
    }
  }

  @Override
  public boolean isPipelined() {
    return false;
  }

  private static List<?> list(BoundSql query, StepConnection connection) {
    List<?> rows = parse(connection.query(asJson("", query, " LIMIT " + (MAX_ROWS + 1))));
    if (rows.size() > MAX_ROWS) {
      throw new UnfitMessage(
          "The query has more than " + MAX_ROWS + " rows. Use outputType=StreamList.");
    }
    return rows;
  }

  private static @Nullable Object one(BoundSql query, StepConnection connection) {
    List<?> rows = parse(connection.query(asJson("", query, " LIMIT 2")));
    if (rows.size() > 1) {
      throw new UnfitMessage("The query has more than one row, and outputType is SelectOne.");
    }
    Map<String, @Nullable Object> row = rows.isEmpty() ? null : BodyValues.members(rows.get(0));
    return row != null && row.size() == 1 ? row.values().iterator().next() : row;
  }

  private static void stream(
      BoundSql query, StepConnection connection, Consumer<@Nullable Object> each) {
    String cursor = "pgreflex_" + CURSORS.incrementAndGet();
    connection.send(asJson("DECLARE " + cursor + " NO SCROLL CURSOR FOR ", query, ""));
    BoundSql fetch = new BoundSql("FETCH " + FETCH + " FROM " + cursor, Tuple.of());
    List<?> rows;
    do {
      rows = parse(connection.query(fetch));
      rows.forEach(each);
    } while (rows.size() == FETCH);
    connection.send("CLOSE " + cursor);
  }

  /** Unlike a subquery, a WITH may also be an INSERT, UPDATE or DELETE with RETURNING. */
  private static BoundSql asJson(String before, BoundSql query, String after) {
    String sql =
        "%sWITH pgreflex_rows AS (%s) SELECT to_json(pgreflex_rows.*) FROM pgreflex_rows%s";
    return new BoundSql(String.format(sql, before, query.text(), after), query.parameters());
  }

  private static List<?> parse(List<ResultRow> rows) {
    return rows.stream().map(row -> ExactJson.parse(row.text(0))).toList();
  }
}
