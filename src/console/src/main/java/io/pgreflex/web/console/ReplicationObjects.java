package io.pgreflex.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.admin.ReplicationAdmin;
import io.pgreflex.host.admin.ReplicationAdmin.SlotRow;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The slots and publications that a connection reaches. */
record ReplicationObjects(List<Slot> slots, List<Publication> publications) {
  /** A new source may read a free slot. One that is being read has no {@code drop}. */
  record Slot(
      SlotRow row,
      Severity severity,
      String reader,
      String wal,
      boolean free,
      @Nullable PageAction drop) {}

  record Publication(
      String name, String reader, String operations, String tables, PageAction drop) {}

  /** A drop is posted to {@code dropUrl}, followed by the parameter that names its object. */
  static ReplicationObjects of(ReplicationAdmin replication, String dropUrl) {
    return new ReplicationObjects(
        replication.slots().stream().map(slot -> slot(slot, dropUrl)).toList(),
        replication.publications().stream().map(each -> publication(each, dropUrl)).toList());
  }

  /** Drops the slot if one is named, or else the publication. The user has confirmed it. */
  static String drop(
      ReplicationAdmin replication, @Nullable String slot, @Nullable String publication) {
    if (slot != null) {
      replication.dropSlot(slot, Confirmation.GIVEN);
      return "The slot " + slot + " is dropped.";
    }
    replication.dropPublication(requireNonNullElse(publication, ""), Confirmation.GIVEN);
    return "The publication " + publication + " is dropped.";
  }

  private static Slot slot(SlotRow slot, String dropUrl) {
    boolean active = slot.state().equals("active");
    boolean idle = slot.state().equals("idle");
    Long headroom = slot.headroomBytes();
    String left = headroom == null ? "" : ", " + FigureText.bytes(headroom) + " to spare";
    return new Slot(
        slot,
        active ? Severity.GOOD : idle ? Severity.WARN : Severity.BAD,
        reader(slot.source()),
        FigureText.bytes(slot.retainedBytes()) + " retained" + left,
        idle && slot.source() == null && slot.plugin().equals("pgoutput"),
        active ? null : drop(dropUrl, "slot", slot.name(), slot.source()));
  }

  private static Publication publication(ReplicationAdmin.PublicationRow row, String dropUrl) {
    String tables = row.tables().isEmpty() ? "no tables" : FigureText.some(row.tables());
    PageAction drop = drop(dropUrl, "publication", row.name(), row.source());
    return new Publication(row.name(), reader(row.source()), row.operations(), tables, drop);
  }

  private static String reader(@Nullable String source) {
    return requireNonNullElse(source, "no source here");
  }

  private static PageAction drop(String url, String kind, String name, @Nullable String source) {
    String harm =
        source == null
            ? "Any other program that reads it misses changes."
            : "Source " + source + " then stops, and needs a resync.";
    String question = "This drops the %s %s from the server. %s".formatted(kind, name, harm);
    return PageAction.confirmed(
        "Drop", url + kind + "=" + URLEncoder.encode(name, UTF_8), question);
  }
}
