package io.pgreflex.host.orphan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.host.definition.DefinitionHome;
import io.pgreflex.pipeline.Removal;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.merge.MergeMember;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.Session;
import io.pgreflex.source.outbox.OutboxSettings;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.store.RelayLogs;
import io.pgreflex.store.SavedEntries.SourceRow;
import io.pgreflex.store.StoreAddress;
import io.pgreflex.value.ExactJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The slots, relay logs and definitions that an orphaned source, or query over several, has left
 * behind.
 */
public final class OrphanedSource {
  /**
   * One of its slots.
   *
   * @param reader the id that the slot and the publications are named after
   * @param database null if it cannot be reached
   * @param bookmark null for an outbox
   * @param retainedBytes null unless the slot was found
   */
  private record SavedSlot(
      String name,
      String reader,
      String address,
      @Nullable ConnectionSettings database,
      @Nullable Bookmark bookmark,
      @Nullable Long retainedBytes) {}

  // An outbox's fingerprint is a token, and a slot's is JSON.
  private static final String OUTBOX_FINGERPRINT = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";

  private final HostConfig config;
  private final KnownServers servers;
  private final List<String> definitions;
  private final DefinitionHome home;
  private final List<SavedSlot> slots = new ArrayList<>();
  // The states of the sources that may keep a relay log for it.
  private final List<StoreAddress> relaying = new ArrayList<>();
  private final String firstId;

  /** The {@code definitions} are the ids of those filed under its id, which stopped with it. */
  OrphanedSource(
      SourceRow row,
      ConnectionSettings state,
      List<String> definitions,
      KnownServers servers,
      HostConfig config) {
    this.definitions = definitions;
    this.home = new DefinitionHome(state, List.of(row.id()));
    this.config = config;
    this.servers = servers;
    this.firstId = row.firstId();
    for (String member : PlanIds.sourcesOf(row.id())) {
      PipelinePlanner.of(config).stream()
          .filter(plan -> plan.id().equals(plan.identity().currentId(member)))
          .forEach(plan -> relaying.add(plan.state()));
    }
    Bookmark saved = row.bookmark();
    if (saved == null) {
      return;
    }
    if (saved.fingerprint().matches(OUTBOX_FINGERPRINT)) {
      String address = row.databases().stream().findAny().orElse(state.address());
      String name =
          requireNonNull(outbox(servers.reach(address).orElse(state), row.firstId()).slot());
      add(name, row.firstId(), address, null);
      return;
    }
    FirstIds firstIds = FirstIds.of(row, UnaryOperator.identity());
    List<String> members = List.copyOf(firstIds.sources().keySet());
    List<String> fingerprints = saved.fingerprint().lines().toList();
    for (int i = 0; i < Math.min(members.size(), fingerprints.size()); i++) {
      if (ExactJson.parseOrNull(fingerprints.get(i)) instanceof Map<?, ?> fingerprint
          && fingerprint.get("slot") instanceof String name) {
        String address =
            i < row.databases().size()
                ? row.databases().get(i)
                : likelyServer(members.get(i), state) + "/" + fingerprint.get("database");
        Bookmark own = new Bookmark(saved.position(), fingerprints.get(i));
        add(name, firstIds.reader(members.get(i)), address, own);
      }
    }
  }

  @Nullable Long retainedBytes() {
    return slots.stream()
        .flatMap(slot -> Stream.ofNullable(slot.retainedBytes))
        .max(Long::compare)
        .orElse(null);
  }

  /** A sentence for each slot that may keep WAL, and for each relay log, each after a space. */
  String describeSlots() {
    return Stream.concat(
            slots.stream().map(OrphanedSource::describe), relaying.stream().map(this::describeLog))
        .collect(joining());
  }

  public List<Removal> removals() {
    List<Removal> removals = new ArrayList<>();
    for (SavedSlot slot : slots) {
      if (slot.database == null) {
        removals.add(new Removal(unreachable(slot.address, "the slot " + slot.name), () -> {}));
      } else if (slot.bookmark == null) {
        removals.addAll(outbox(slot.database, slot.reader).footprint(null));
      } else {
        Source source = PostgresSourceSettings.ofAllTables(slot.database).create(slot.reader);
        removals.addAll(source.footprint(isInConfig(slot) ? null : slot.bookmark));
      }
    }
    relaying.forEach(state -> MergeMember.logRemoval(state, firstId).ifPresent(removals::add));
    if (!definitions.isEmpty()) {
      String what = "what was defined through the API beside it: " + String.join(", ", definitions);
      removals.add(new Removal(what, home.store()::erase));
    }
    return removals;
  }

  /** Describes what has to be left in a database that cannot be reached. */
  public static String unreachable(String address, String what) {
    return "the last record of %s in %s. That database cannot be reached, so it is left there, and may keep WAL (--dsn gives a way in)"
        .formatted(what, address);
  }

  private void add(String name, String reader, String address, @Nullable Bookmark bookmark) {
    ConnectionSettings database = servers.reach(address).orElse(null);
    Optional<ReplicationSlot> found = Optional.empty();
    try (Session session = database == null ? null : Session.openUnpinned(database, "state")) {
      found = session == null ? found : ReplicationSlot.find(session::script, name);
    } catch (Fault unreachable) {
      database = null;
    }
    Long retained = found.map(ReplicationSlot::retainedBytes).orElse(null);
    slots.add(new SavedSlot(name, reader, address, database, bookmark, retained));
  }

  /** For state that was saved without the address of its source. */
  private String likelyServer(String source, ConnectionSettings state) {
    var database = config.source(source).map(HostConfig.ConfiguredSource::database).orElse(state);
    return database.endpoint().server();
  }

  /** Another source may have been given the same slot by name. */
  private boolean isInConfig(SavedSlot slot) {
    return config.sources().stream().anyMatch(source -> slot.name.equals(source.source().slot()));
  }

  private static String describe(SavedSlot slot) {
    if (slot.retainedBytes != null) {
      String text = " Its slot %s keeps %.1f MB of WAL, and more with every write.";
      return String.format(Locale.ROOT, text, slot.name, slot.retainedBytes / 1024.0 / 1024);
    }
    String text = " Its slot %s in %s, which cannot be reached, may keep WAL.";
    return slot.database != null ? "" : text.formatted(slot.name, slot.address);
  }

  private String describeLog(StoreAddress state) {
    String text = " Source %s keeps %.1f MB of changes for it, and at most %d MB.";
    try {
      return RelayLogs.peek(state, firstId)
          .map(
              log ->
                  String.format(
                      Locale.ROOT,
                      text,
                      state.source(),
                      log.bytes() / 1024.0 / 1024,
                      log.limitBytes() >> 20))
          .orElse("");
    } catch (Fault reportedByThatSource) {
      return "";
    }
  }

  private static Source outbox(ConnectionSettings database, String id) {
    return new OutboxSettings(database, null, null, null).create(id);
  }
}
