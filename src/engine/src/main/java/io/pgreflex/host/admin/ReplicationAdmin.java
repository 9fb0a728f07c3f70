package io.pgreflex.host.admin;

import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.ConfiguredReader;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.source.postgres.PostgresSource;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.source.postgres.ReplicationMaintenance;
import io.pgreflex.source.postgres.scope.Publication;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists, creates and drops the slots and publications in one source's database. */
public final class ReplicationAdmin {
  /**
   * @param source the id of the source that reads it, if any does
   * @param retainedBytes how much WAL the server keeps for it
   * @param headroomBytes how much more it may keep; null without a limit
   */
  public record SlotRow(
      String name,
      @Nullable String source,
      String database,
      String plugin,
      String state,
      long retainedBytes,
      @Nullable Long headroomBytes) {}

  /** The source is the id of the one that reads the publication, if any does. */
  public record PublicationRow(
      String name, @Nullable String source, String operations, List<String> tables) {}

  private final HostConfig.ConfiguredSource own;
  private final List<ConfiguredReader> readers;

  /** The source's id may be null if the config has only one. */
  ReplicationAdmin(HostConfig config, @Nullable String source) {
    this(config, choose(config, source));
  }

  /** For a source of kind postgres that need not be in the config. */
  ReplicationAdmin(HostConfig config, HostConfig.ConfiguredSource source) {
    own = source;
    readers =
        ConfiguredReader.of(config, null).stream().filter(ConfiguredReader::hasTables).toList();
  }

  private static HostConfig.ConfiguredSource choose(HostConfig config, @Nullable String source) {
    List<ConfiguredReader> sources =
        ConfiguredReader.of(config, source).stream().filter(ConfiguredReader::hasTables).toList();
    if (sources.isEmpty()) {
      throw Fault.config("Only a source of kind postgres has a slot and a publication.", "");
    }
    if (sources.size() != 1) {
      throw Fault.config(
          "The config has " + sources.size() + " sources.",
          "Choose one with --source: "
              + sources.stream().map(ConfiguredReader::source).collect(joining(", "))
              + ".");
    }
    return sources.get(0).reader();
  }

  public List<SlotRow> slots() {
    return maintain(ReplicationMaintenance::slots).stream().map(this::row).toList();
  }

  public List<PublicationRow> publications() {
    return maintain(ReplicationMaintenance::publications).stream().map(this::row).toList();
  }

  /** See {@link ReplicationMaintenance#createSlot}. */
  public String createSlot(@Nullable String name) {
    return maintain(work -> work.createSlot(name));
  }

  /** See {@link ReplicationMaintenance#createPublication}. */
  public List<String> createPublication(@Nullable String name) {
    return maintain(work -> work.createPublication(name));
  }

  public boolean dropSlot(String name, Confirmation confirmation) {
    return maintain(work -> confirmation.remove(List.of(work.slotRemoval(name))));
  }

  public boolean dropPublication(String name, Confirmation confirmation) {
    return maintain(work -> confirmation.remove(List.of(work.publicationRemoval(name))));
  }

  private SlotRow row(ReplicationSlot slot) {
    String state = slot.isActive() ? "active" : "idle";
    return new SlotRow(
        slot.name(),
        reader(source -> slot.name().equals(source.source().slot())),
        slot.database(),
        slot.plugin(),
        slot.invalidated() == null ? state : "invalidated: " + slot.invalidated(),
        slot.retainedBytes(),
        slot.headroomBytes());
  }

  private PublicationRow row(Publication publication) {
    List<String> tables = new ArrayList<>(publication.allTables() ? List.of("*") : List.of());
    publication.schemas().forEach(schema -> tables.add(schema + ".*"));
    tables.addAll(publication.tables());
    return new PublicationRow(
        publication.name(),
        reader(source -> new PostgresSource(settings(source), source.id()).uses(publication)),
        publication.operations(),
        tables);
  }

  private @Nullable String reader(Predicate<HostConfig.ConfiguredSource> uses) {
    var users = readers.stream().filter(reader -> uses.test(reader.reader()));
    return users.map(ConfiguredReader::source).findFirst().orElse(null);
  }

  private <T> T maintain(Function<ReplicationMaintenance, T> work) {
    try (ReplicationMaintenance maintenance = new ReplicationMaintenance(settings(own), own.id())) {
      return work.apply(maintenance);
    }
  }

  private static PostgresSourceSettings settings(HostConfig.ConfiguredSource source) {
    return (PostgresSourceSettings) source.settings();
  }
}
