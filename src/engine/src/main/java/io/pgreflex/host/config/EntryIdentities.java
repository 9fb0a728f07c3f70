package io.pgreflex.host.config;

import io.pgreflex.event.Hash;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.pipeline.feed.PlanIdentity;
import io.pgreflex.pipeline.feed.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.channel.ChannelSettings;
import io.pgreflex.reaction.handler.HandlerSettings;
import io.pgreflex.reaction.http.HttpSettings;
import io.pgreflex.reaction.kafka.KafkaSettings;
import io.pgreflex.reaction.log.LogSettings;
import io.pgreflex.reaction.script.ScriptSettings;
import io.pgreflex.reaction.storedproc.StoredProcSettings;
import io.pgreflex.reaction.table.KeptTableSettings;
import io.pgreflex.reaction.valkey.ValkeySettings;
import io.pgreflex.reaction.workflow.StepSettings;
import io.pgreflex.source.csv.CsvSettings;
import io.pgreflex.source.kafka.KafkaSourceSettings;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.source.outbox.OutboxSettings;
import io.pgreflex.source.poll.PollSettings;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.source.timer.TimerSettings;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what each source reads and what each reaction writes to, so that a start can compare. */
public final class EntryIdentities {
  private static final Pattern ROUTINE =
      Pattern.compile("(?i)(?:CALL|SELECT|INTO|UPDATE|FROM)\\s+([\\w.\"]+)");

  private final HostConfig config;
  private final Map<String, ReactionTarget> targets = new HashMap<>();
  private final Map<String, String> states = new HashMap<>();
  private final Set<String> ids;

  EntryIdentities(HostConfig config) {
    this.config = config;
    this.ids = config.ids();
    config.reactions().forEach(r -> targets.put(r.options().id(), target(r.settings())));
    if (config.state() == null) {
      for (ConfiguredSource source : config.sources()) {
        Stream.ofNullable(source.database()).forEach(at -> states.put(source.id(), address(at)));
      }
    } else {
      String state = address(config.state());
      config.sources().forEach(source -> states.put(source.id(), state));
    }
  }

  /** A database's name in the saved state. */
  public static String address(ConnectionSettings database) {
    return database.endpoint().server() + "/" + database.endpoint().database();
  }

  PlanIdentity of(String plan, List<ConfiguredSource> reads) {
    Map<String, String> siblings = new HashMap<>(states);
    siblings.remove(plan);
    List<String> databases =
        reads.stream()
            .flatMap(source -> Stream.ofNullable(ownDatabase(source)))
            .map(EntryIdentities::address)
            .toList();
    List<String> tracked =
        PlanIds.sourcesOf(plan).isEmpty()
            ? tracked(reads.get(0).settings()).stream().sorted().toList()
            : config.queries().stream()
                .filter(query -> query.id().equals(PlanIds.ownerOf(plan)))
                .map(query -> "query " + hash(query.query()))
                .toList();
    return new PlanIdentity(
        config.input().id(), config.renames(), ids, siblings, databases, tracked, targets);
  }

  /** That of a workflow's source is where it keeps its state, which need not be what it reads. */
  public static @Nullable ConnectionSettings ownDatabase(ConfiguredSource source) {
    if (source.settings() instanceof TimerSettings || source.settings() instanceof CsvSettings) {
      return null;
    }
    if (source.settings() instanceof NotifySettings notify) {
      return notify.connection();
    }
    return source.settings() instanceof PollSettings poll ? poll.connection() : source.database();
  }

  private static List<String> tracked(SourceSettings source) {
    if (source instanceof PostgresSourceSettings postgres) {
      String only =
          postgres.operations().isEmpty() ? "" : " " + new TreeSet<>(postgres.operations());
      return tables(postgres).stream().map(table -> table + only).toList();
    } else if (source instanceof NotifySettings notify) {
      return notify.channels().stream().map(channel -> "channel " + channel).toList();
    } else if (source instanceof OutboxSettings outbox) {
      return List.of("stream " + outbox.stream());
    } else if (source instanceof PollSettings poll) {
      return List.of(poll.table() + " by " + poll.pollSince());
    } else if (source instanceof KafkaSourceSettings kafka) {
      return kafka.topics().stream().map(t -> t + " at " + kafka.bootstrapServers()).toList();
    } else if (source instanceof CsvSettings csv) {
      return List.of("file " + csv.path());
    }
    return source instanceof TimerSettings timer ? List.of("timer " + timer.name()) : List.of();
  }

  private static List<String> tables(PostgresSourceSettings source) {
    List<String> tables = new ArrayList<>();
    for (var table : source.tables()) {
      boolean narrowed = table.where() != null || !table.columns().isEmpty();
      tables.add(
          qualified(table.name())
              + (narrowed ? " (filter " + hash(table.columns() + " " + table.where()) + ")" : ""));
    }
    source.schemas().forEach(schema -> tables.add(schema + ".*"));
    if (Boolean.TRUE.equals(source.allTables())) {
      tables.add("*");
    }
    return tables.isEmpty() ? List.of("publication " + source.publicationName()) : tables;
  }

  private static ReactionTarget target(ReactionSettings reaction) {
    if (reaction instanceof KeptTableSettings kept) {
      return target(
          address(kept.connection()),
          qualified(kept.table()),
          qualified(kept.from()),
          kept.schema());
    } else if (reaction instanceof StoredProcSettings calls) {
      return target(
          address(calls.connection()),
          ROUTINE
              .matcher(calls.defaultTemplate() + " " + calls.routes().values())
              .results()
              .map(found -> found.group(1))
              .distinct()
              .sorted()
              .toList());
    } else if (reaction instanceof ValkeySettings valkey) {
      return target(
          hash(withoutSecrets(valkey.url())),
          valkey.prefix(),
          valkey.key(),
          valkey.value(),
          valkey.query(),
          valkey.refill(),
          valkey.dsn() == null ? null : address(ConnectionSettings.of(valkey.dsn())),
          valkey.from(),
          valkey.stream());
    } else if (reaction instanceof HttpSettings http) {
      return target(hash(withoutSecrets(http.baseUrl())), paths(http));
    } else if (reaction instanceof KafkaSettings kafka) {
      return target(hash(kafka.bootstrapServers()), kafka.topic());
    } else if (reaction instanceof LogSettings) {
      return ReactionTarget.NOWHERE;
    } else if (reaction instanceof HandlerSettings handler) {
      return target("handler", handler.handler());
    } else if (reaction instanceof ScriptSettings script) {
      return target("script", script.script().getFileName());
    } else if (reaction instanceof WorkflowSettings workflow) {
      return target(
          "workflow", workflow.steps().stream().map(EntryIdentities::destination).toList());
    }
    return reaction instanceof ChannelSettings channel
        ? target("channel", channel.channel())
        : ReactionTarget.UNKNOWN;
  }

  private static ReactionTarget target(String server, @Nullable Object... subject) {
    return ReactionTarget.of(server, Arrays.asList(subject));
  }

  private static String destination(StepSettings step) {
    if (step.to() != null) {
      return withoutSecrets(step.to().uri());
    }
    return step.process() == null ? "" : step.process().ref() + " " + step.process().script();
  }

  private static List<String> paths(HttpSettings http) {
    return Stream.concat(Stream.ofNullable(http.defaultTemplate()), http.routes().values().stream())
        .flatMap(r -> Stream.of(r.added(), r.updated(), r.deleted(), r.truncated()))
        .filter(Objects::nonNull)
        .flatMap(request -> Stream.ofNullable(request.url()))
        .map(EntryIdentities::withoutSecrets)
        .distinct()
        .sorted()
        .toList();
  }

  private static String withoutSecrets(String url) {
    return url.replaceFirst("//[^/]*@", "//").replaceFirst("\\?.*", "");
  }

  private static String qualified(@Nullable String table) {
    return table == null ? "" : table.contains(".") ? table : "public." + table;
  }

  private static String hash(String text) {
    return Long.toHexString(Hash.of(text));
  }
}
