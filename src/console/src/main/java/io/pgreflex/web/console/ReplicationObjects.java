package io.pgreflex.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.admin.ReplicationAdmin;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The slots and publications that a connection reaches. */
record ReplicationObjects(List<Slot> slots, List<Publication> publications) {
  /**
   * @param free whether a new source may read it
   * @param drop null while it is being read
   */
  record Slot(
      String name,
      String state,
      Severity severity,
      String reader,
      String database,
      String wal,
      boolean free,
      @Nullable PageAction drop) {}

  record Publication(
      String name, String reader, String operations, String tables, PageAction drop) {}

  /**
   * @param dropUrl where a drop is posted, up to the parameter that names what is dropped
   */
  static ReplicationObjects of(ReplicationAdmin replication, String dropUrl) {
    return new ReplicationObjects(
        replication.slots().stream().map(slot -> slot(slot, dropUrl)).toList(),
        replication.publications().stream().map(each -> publication(each, dropUrl)).toList());
  }

  /**
   * Drops the slot if one is named, or else the publication. The page has asked for confirmation.
   */
  static String drop(
      ReplicationAdmin replication, @Nullable String slot, @Nullable String publication) {
    if (slot != null) {
      replication.dropSlot(slot, Confirmation.GIVEN);
      return "The slot " + slot + " is dropped.";
    }
    replication.dropPublication(requireNonNullElse(publication, ""), Confirmation.GIVEN);
    return "The publication " + publication + " is dropped.";
  }

  private static Slot slot(ReplicationAdmin.SlotRow slot, String dropUrl) {
    boolean active = slot.state().equals("active");
    boolean idle = slot.state().equals("idle");
    String left =
        slot.headroomBytes() == null
            ? ""
            : ", " + FigureText.bytes(slot.headroomBytes()) + " to spare";
    return new Slot(
        slot.name(),
        slot.state(),
        active ? Severity.GOOD : idle ? Severity.WARN : Severity.BAD,
        reader(slot.source()),
        slot.database(),
        FigureText.bytes(slot.retainedBytes()) + " retained" + left,
        idle && slot.source() == null && slot.plugin().equals("pgoutput"),
        active ? null : drop(dropUrl, "slot", slot.name(), slot.source()));
  }

  private static Publication publication(
      ReplicationAdmin.PublicationRow publication, String dropUrl) {
    return new Publication(
        publication.name(),
        reader(publication.source()),
        publication.operations(),
        publication.tables().isEmpty() ? "no tables" : FigureText.some(publication.tables()),
        drop(dropUrl, "publication", publication.name(), publication.source()));
  }

  private static String reader(@Nullable String source) {
    return requireNonNullElse(source, "no source here");
  }

  private static PageAction drop(String url, String kind, String name, @Nullable String source) {
    String harm =
        source == null
            ? "Any other program that reads it misses changes."
            : "Source " + source + " then stops, and needs a resync.";
    return PageAction.confirmed(
        "Drop",
        url + kind + "=" + URLEncoder.encode(name, UTF_8),
        "This drops the %s %s from the server. %s".formatted(kind, name, harm));
  }
}
