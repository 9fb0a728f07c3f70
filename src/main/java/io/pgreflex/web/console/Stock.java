package io.pgreflex.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.Consent;
import io.pgreflex.host.Replicated;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The slots and publications that a connection reaches. */
record Stock(List<Slot> slots, List<Publication> publications) {
  /**
   * @param free whether a new source may read it
   * @param drop null while it is being read
   */
  record Slot(
      String name,
      String state,
      Tone tone,
      String reader,
      String database,
      String wal,
      boolean free,
      @Nullable Action drop) {}

  record Publication(String name, String reader, String operations, String tables, Action drop) {}

  /**
   * @param dropUrl where a drop is posted, up to the parameter that names what is dropped
   */
  static Stock of(Replicated replicated, String dropUrl) {
    return new Stock(
        replicated.slots().stream().map(slot -> slot(slot, dropUrl)).toList(),
        replicated.publications().stream().map(each -> publication(each, dropUrl)).toList());
  }

  /** Drops the one that is named. The page has asked the operator. */
  static String drop(Replicated replicated, @Nullable String slot, @Nullable String publication) {
    if (slot != null) {
      replicated.dropSlot(slot, Consent.GIVEN);
      return "The slot " + slot + " is dropped.";
    }
    replicated.dropPublication(requireNonNullElse(publication, ""), Consent.GIVEN);
    return "The publication " + publication + " is dropped.";
  }

  private static Slot slot(Replicated.SlotRow slot, String dropUrl) {
    boolean active = slot.state().equals("active");
    boolean idle = slot.state().equals("idle");
    String left =
        slot.headroomBytes() == null ? "" : ", " + Words.bytes(slot.headroomBytes()) + " to spare";
    return new Slot(
        slot.name(),
        slot.state(),
        active ? Tone.GOOD : idle ? Tone.WARN : Tone.BAD,
        reader(slot.source()),
        slot.database(),
        Words.bytes(slot.retainedBytes()) + " retained" + left,
        idle && slot.source() == null && slot.plugin().equals("pgoutput"),
        active ? null : drop(dropUrl, "slot", slot.name(), slot.source()));
  }

  private static Publication publication(Replicated.PublicationRow publication, String dropUrl) {
    return new Publication(
        publication.name(),
        reader(publication.source()),
        publication.operations(),
        publication.tables().isEmpty() ? "no tables" : Words.some(publication.tables()),
        drop(dropUrl, "publication", publication.name(), publication.source()));
  }

  private static String reader(@Nullable String source) {
    return requireNonNullElse(source, "no source here");
  }

  private static Action drop(String url, String kind, String name, @Nullable String source) {
    String harm =
        source == null
            ? "Any other program that reads it misses changes."
            : "Source " + source + " then stops, and needs a resync.";
    return Action.risky(
        "Drop",
        url + kind + "=" + URLEncoder.encode(name, UTF_8),
        "This drops the %s %s from the server. %s".formatted(kind, name, harm));
  }
}
