package io.pgreflex.host.config;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.workflow.EndpointUri;
import io.pgreflex.source.csv.CsvSettings;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.source.poll.PollSettings;
import io.pgreflex.source.timer.CronSettings;
import io.pgreflex.source.timer.TimerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The source that a workflow's trigger stands for.
 *
 * @param kind part of the source's id, since one kind cannot go on from another's position
 * @param subject the channel, table, file, timer or schedule
 * @param database null unless the trigger has one
 */
record WorkflowTrigger(
    String kind, String subject, SourceSettings settings, @Nullable ConnectionSettings database) {
  static WorkflowTrigger of(String text, Path folder) {
    EndpointUri uri = new EndpointUri(text);
    WorkflowTrigger trigger =
        switch (uri.scheme()) {
          case "postgres", "postgresql", "sql" -> postgres(uri);
          case "timer" -> timer(uri);
          case "cron" -> cron(uri);
          case "csv" -> csv(uri, folder);
          default ->
              throw new BadSetting(
                  "A trigger is postgres://, sql://, timer://, cron:// or csv://.");
        };
    uri.finish();
    return trigger;
  }

  /** An id for a workflow that has none, which differs from those of other files' triggers. */
  String defaultId() {
    return (kind + "-" + subject).replaceAll("[^\\w.-]+", "-");
  }

  private static WorkflowTrigger postgres(EndpointUri uri) {
    ConnectionSettings database = uri.database();
    List<String> channels = uri.list("channel");
    if (channels.isEmpty() && uri.operation().equals("notify")) {
      channels = List.of(uri.subject());
    }
    if (!channels.isEmpty()) {
      return new WorkflowTrigger(
          "listen", channels.get(0), new NotifySettings(database, channels), database);
    }
    String since = uri.text("pollSince");
    if (since == null
        || uri.subject().isEmpty()
        || !List.of("", "query").contains(uri.operation())) {
      throw new BadSetting(
          "To listen, give &channel=NAME. To poll, write postgres://TABLE/query with &pollSince=COLUMN.");
    }
    var poll = new PollSettings(database, uri.subject(), since, uri.text("pollInterval"));
    return new WorkflowTrigger("poll", uri.subject(), poll, database);
  }

  private static WorkflowTrigger timer(EndpointUri uri) {
    var timer =
        new TimerSettings(
            uri.path(),
            uri.duration("delay", Duration.ZERO),
            uri.duration("period", Duration.ofSeconds(1)),
            requireNonNullElse(uri.number("repeatCount"), 0));
    return new WorkflowTrigger("timer", uri.path(), timer, null);
  }

  private static WorkflowTrigger cron(EndpointUri uri) {
    String at = uri.text("at");
    String zone = uri.text("zone");
    String missed = uri.text("missed");
    // A misspelt parameter is part of the one before it, which would be blamed.
    uri.finish();
    return new WorkflowTrigger(
        "cron", uri.path(), new CronSettings(uri.path(), at, zone, missed), null);
  }

  private static WorkflowTrigger csv(EndpointUri uri, Path folder) {
    if (uri.path().isEmpty()) {
      throw new BadSetting("Name the file, as in csv:///data/big.csv or csv://big.csv.");
    }
    var csv =
        new CsvSettings(
            folder.resolve(uri.path()),
            uri.flag("stream"),
            uri.number("batch"),
            uri.flag("header"),
            uri.text("columns"),
            uri.text("delimiter"),
            uri.text("quote"),
            uri.text("null"),
            uri.text("encoding"));
    return new WorkflowTrigger(
        "csv", uri.path().substring(uri.path().lastIndexOf('/') + 1), csv, null);
  }
}
