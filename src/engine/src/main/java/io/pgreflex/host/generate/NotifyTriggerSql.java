package io.pgreflex.host.generate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Hash;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.notify.NotifySettings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The SQL for a trigger that notifies the keys of a table's changed rows. It is only printed. */
final class NotifyTriggerSql {
  // The longest name, less the longest suffix.
  private static final int MAX_NAME_BYTES = 63 - "_truncate".length();

  private static final String KEY =
      """
      SELECT nspname, relname, attname
      FROM pg_index JOIN pg_class c ON c.oid = indrelid JOIN pg_namespace n ON n.oid = relnamespace
           JOIN pg_attribute ON attrelid = c.oid AND attnum = ANY (indkey[:indnkeyatts - 1])
      WHERE indisprimary AND (nspname || '.' || relname = $1 OR (nspname = 'public' AND relname = $1))
      ORDER BY attnum""";

  private NotifyTriggerSql() {}

  static String sql(
      Map<String, NotifySettings> sources,
      String table,
      @Nullable String source,
      @Nullable String channel) {
    String id = choose(source, sources.keySet(), "source of kind postgres-notify", "--source");
    NotifySettings settings = requireNonNull(sources.get(id));
    String chosen = choose(channel, settings.channels(), "channel of source " + id, "--channel");
    try (Session session = Session.openUnpinned(settings.connection(), "generate")) {
      List<ResultRow> key = session.query(KEY, table);
      if (key.isEmpty()) {
        throw Fault.config(
            "There is no table " + table + " with a primary key.",
            "Add a key, or correct the name, in which letter case counts.");
      }
      List<String> columns = key.stream().map(row -> row.text(2)).toList();
      return render(key.get(0).text(0), key.get(0).text(1), columns, chosen);
    }
  }

  private static String choose(
      @Nullable String given, Collection<String> choices, String what, String option) {
    if (given == null ? choices.size() == 1 : choices.contains(given)) {
      return requireNonNullElse(given, choices.iterator().next());
    }
    throw choices.isEmpty()
        ? Fault.config("The config has no " + what + ".", "Add one.")
        : Fault.config(
            "A trigger needs one " + what + ".",
            "Choose from " + choices + " with " + option + ".");
  }

  private static String render(String schema, String table, List<String> key, String channel) {
    String name = "notify_" + table + "_" + channel;
    if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      name = "notify_" + Long.toHexString(Hash.of(name));
    }
    String quote = "$$";
    while ((channel + key).contains(quote)) {
      quote = "$_" + quote.substring(1);
    }
    return CodeGenerator.render(
        "trigger.sql.qute",
        Map.of(
            "function", Sql.table(schema, name),
            "trigger", Sql.identifier(name),
            "truncateTrigger", Sql.identifier(name + "_truncate"),
            "table", Sql.table(schema, table),
            "channel", Sql.literal(channel),
            "oldKey", object("OLD", key),
            "newKey", object("NEW", key),
            "quote", quote));
  }

  private static String object(String row, List<String> key) {
    return key.stream()
        .map(column -> Sql.literal(column) + ", " + row + "." + Sql.identifier(column))
        .collect(joining(", ", "json_build_object(", ")::text"));
  }
}
