package io.pgreflex.source.postgres;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Replication;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a source knew of its server when its position was saved.
 *
 * @param madeSlot whether the source created the slot, rather than finding it
 * @param publications each one's {@link Publication#signature}, by name
 * @param scope the {@link Scope#fingerprint}
 * @param life null in what release 0.1.0 saved
 */
record Memo(
    int version,
    String systemId,
    int timeline,
    String database,
    String slot,
    boolean madeSlot,
    Map<String, String> publications,
    String scope,
    List<Table> tables,
    @Nullable ServerLife life) {

  private static final int VERSION = 1;

  /**
   * See {@link Tracked}.
   *
   * @param updates whether its updates and deletes were being captured
   */
  record Table(
      TableName name,
      int oid,
      int member,
      boolean updates,
      String scope,
      List<Integer> partitions,
      List<Integer> files) {}

  static Memo of(
      Replication.Identity server, Start start, Tracking tracking, List<Tracked> tables) {
    Scope scope = tracking.scope();
    return new Memo(
        VERSION,
        server.systemId(),
        server.timeline(),
        server.database(),
        tracking.names().slot(),
        start.madeSlot(),
        signatures(tracking),
        scope.fingerprint(),
        tables.stream().map(table -> entry(scope, table)).toList(),
        ServerLife.of(tracking.control(), server.timeline(), start.history().life()));
  }

  static Table entry(Scope scope, Tracked table) {
    return new Table(
        table.table(),
        table.oid(),
        table.member(),
        scope.needsIdentity() && table.flaw() == null,
        scope.fingerprint(table.table()),
        table.partitions(),
        table.files().stream().map(Tracked.File::number).toList());
  }

  /** Those of the source's publications that exist. */
  static Map<String, String> signatures(Tracking tracking) {
    Map<String, String> signatures = new TreeMap<>();
    for (Publication publication : Publication.all(tracking.control()).values()) {
      if (tracking.publications().contains(publication.name())) {
        signatures.put(publication.name(), publication.signature());
      }
    }
    return signatures;
  }

  static Memo parse(String json) {
    if (!json.startsWith("{\"version\":" + VERSION + ",")) {
      throw new Fault(
          Fault.Kind.SETUP,
          "The saved state is of a newer pgreflex, or of another kind of source.",
          "Run the version that saved it, or give this source another id.");
    }
    return Json.read(json, Memo.class);
  }

  boolean madeSlot(String name) {
    return madeSlot && slot.equals(name);
  }

  String json() {
    return Json.write(this);
  }
}
