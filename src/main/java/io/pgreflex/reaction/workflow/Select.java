package io.pgreflex.reaction.workflow;

import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.Result;
import io.pgreflex.template.BoundSql;
import io.pgreflex.value.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a query, whose rows become the body. The server spells them as JSON. */
record Select(Binding binding, Output output) implements Producer.Work {
  private static final int MAX_ROWS = 100_000;
  private static final int FETCH = 1000;
  private static final AtomicLong CURSORS = new AtomicLong();

  enum Output {
    SELECT_LIST,
    SELECT_ONE,
    STREAM_LIST
  }

  @Override
  public void apply(Exchange message, Link link, Consumer<Exchange> next) {
    BoundSql query = binding.of(message).get(0);
    Consumer<@Nullable Object> answer = body -> next.accept(message.withBody(body, false));
    switch (output) {
      case SELECT_LIST -> answer.accept(list(query, link));
      case SELECT_ONE -> answer.accept(one(query, link));
      case STREAM_LIST -> stream(query, link, answer);
    }
  }

  @Override
  public boolean isPipelined() {
    return false;
  }

  private static List<?> list(BoundSql query, Link link) {
    List<?> rows = parse(link.ask(asJson("", query, " LIMIT " + (MAX_ROWS + 1))));
    if (rows.size() > MAX_ROWS) {
      throw new Refusal(
          "The query has more than " + MAX_ROWS + " rows. Use outputType=StreamList.");
    }
    return rows;
  }

  private static @Nullable Object one(BoundSql query, Link link) {
    List<?> rows = parse(link.ask(asJson("", query, " LIMIT 2")));
    if (rows.size() > 1) {
      throw new Refusal("The query has more than one row, and outputType is SelectOne.");
    }
    Map<String, @Nullable Object> row = rows.isEmpty() ? null : Bodies.members(rows.get(0));
    return row != null && row.size() == 1 ? row.values().iterator().next() : row;
  }

  private static void stream(BoundSql query, Link link, Consumer<@Nullable Object> each) {
    String cursor = "pgreflex_" + CURSORS.incrementAndGet();
    link.send(asJson("DECLARE " + cursor + " NO SCROLL CURSOR FOR ", query, ""));
    BoundSql fetch = new BoundSql("FETCH " + FETCH + " FROM " + cursor, Tuple.of());
    List<?> rows;
    do {
      rows = parse(link.ask(fetch));
      rows.forEach(each);
    } while (rows.size() == FETCH);
    link.send("CLOSE " + cursor);
  }

  /** Unlike a subquery, a WITH may also be an INSERT, UPDATE or DELETE with RETURNING. */
  private static BoundSql asJson(String before, BoundSql query, String after) {
    String sql =
        "%sWITH pgreflex_rows AS (%s) SELECT to_json(pgreflex_rows.*) FROM pgreflex_rows%s";
    return new BoundSql(String.format(sql, before, query.text(), after), query.parameters());
  }

  private static List<?> parse(List<Result> rows) {
    return rows.stream().map(row -> Json.parse(row.text(0))).toList();
  }
}
