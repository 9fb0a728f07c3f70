package io.pgreflex.host;

import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Slot;
import io.pgreflex.source.postgres.Inspection;
import io.pgreflex.source.postgres.Maintenance;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.source.postgres.Publication;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What {@code pgreflex slot} and {@code pgreflex publication} do, in one source's database. */
public final class Replicated {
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

  /**
   * @param source the id of the source that reads it, if any does
   */
  public record PublicationRow(
      String name, @Nullable String source, String operations, List<String> tables) {}

  private final Blueprint.Origin own;
  private final List<Tap> taps;

  /**
   * @param source its id, which may be null if the config has only one
   */
  public Replicated(Blueprint blueprint, @Nullable String source) {
    this(blueprint, choose(blueprint, source));
  }

  /** For a source of kind postgres that need not be in the blueprint. */
  public Replicated(Blueprint blueprint, Blueprint.Origin source) {
    own = source;
    taps = Tap.of(blueprint, null).stream().filter(Tap::hasSlot).toList();
  }

  private static Blueprint.Origin choose(Blueprint blueprint, @Nullable String source) {
    List<Tap> sources =
        Tap.of(blueprint, source).stream().filter(Tap::isOwn).filter(Tap::hasSlot).toList();
    if (sources.isEmpty()) {
      throw new Fault(
          Fault.Kind.CONFIG, "Only a source of kind postgres has a slot and a publication.", "");
    }
    if (sources.size() != 1) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "The config has " + sources.size() + " sources.",
          "Choose one with --source: "
              + sources.stream().map(Tap::source).collect(joining(", "))
              + ".");
    }
    return sources.get(0).reader();
  }

  public List<SlotRow> slots() {
    return maintain(Maintenance::slots).stream().map(this::row).toList();
  }

  public List<PublicationRow> publications() {
    return maintain(Maintenance::publications).stream().map(this::row).toList();
  }

  /** See {@link Maintenance#createSlot}. */
  public String createSlot(@Nullable String name) {
    return maintain(work -> work.createSlot(name));
  }

  /**
   * See {@link Maintenance#createPublication}. The source's own include those through which a query
   * over several sources reads it.
   */
  public List<String> createPublication(@Nullable String name) {
    List<String> names = new ArrayList<>(maintain(work -> work.createPublication(name)));
    for (Tap tap : taps) {
      if (name == null && !tap.isOwn() && tap.source().equals(own.id())) {
        try (Maintenance work = tap.connect()) {
          names.addAll(work.createPublication(null));
        }
      }
    }
    return names.stream().distinct().toList();
  }

  public boolean dropSlot(String name, Consent consent) {
    return maintain(work -> consent.remove(List.of(work.slotRemoval(name))));
  }

  public boolean dropPublication(String name, Consent consent) {
    return maintain(work -> consent.remove(List.of(work.publicationRemoval(name))));
  }

  private SlotRow row(Slot slot) {
    String state = slot.isActive() ? "active" : "idle";
    return new SlotRow(
        slot.name(),
        reader(source -> source.uses(slot)),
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
        reader(source -> source.uses(publication)),
        publication.operations(),
        tables);
  }

  private @Nullable String reader(Predicate<Inspection> uses) {
    return taps.stream()
        .filter(tap -> uses.test(tap.inspection()))
        .map(Tap::source)
        .findFirst()
        .orElse(null);
  }

  private <T> T maintain(Function<Maintenance, T> work) {
    try (Maintenance maintenance =
        new Maintenance((PostgresSourceSettings) own.settings(), own.id())) {
      return work.apply(maintenance);
    }
  }
}
