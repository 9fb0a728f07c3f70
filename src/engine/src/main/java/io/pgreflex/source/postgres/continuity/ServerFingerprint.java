package io.pgreflex.source.postgres.continuity;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TableName;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The state of a source's server when its position was saved. It is stored as JSON, so the names of
 * its components and of theirs must not change.
 *
 * @param madeSlot whether the source created the slot, rather than finding it
 * @param publications each one's {@link Publication#signature}, by name
 * @param scope the {@link CaptureScope#fingerprint}
 * @param life the server's uptime; null in what release 0.1.0 saved
 */
public record ServerFingerprint(
    int version,
    String systemId,
    int timeline,
    String database,
    String slot,
    boolean madeSlot,
    Map<String, String> publications,
    String scope,
    List<Table> tables,
    @Nullable ServerUptime life) {
  private static final int VERSION = 1;

  /**
   * The saved part of a {@link TrackedTable}.
   *
   * @param updates whether its updates and deletes were being captured
   */
  public record Table(
      TableName name,
      int oid,
      int member,
      boolean updates,
      String scope,
      List<Integer> partitions,
      List<Integer> files) {}

  public static ServerFingerprint of(
      ReplicationConnection.Identity server,
      boolean madeSlot,
      ServerUptime last,
      ResolvedScope resolved,
      List<TrackedTable> tables) {
    CaptureScope scope = resolved.scope();
    return new ServerFingerprint(
        VERSION,
        server.systemId(),
        server.timeline(),
        server.database(),
        resolved.names().slot(),
        madeSlot,
        signatures(resolved),
        scope.fingerprint(),
        tables.stream().map(table -> entry(scope, table)).toList(),
        ServerUptime.of(resolved.control(), server.timeline(), last));
  }

  static Table entry(CaptureScope scope, TrackedTable table) {
    return new Table(
        table.table(),
        table.oid(),
        table.member(),
        scope.needsIdentity() && table.flaw() == null,
        scope.fingerprint(table.table()),
        table.partitions(),
        table.files().stream().map(TrackedTable.File::number).toList());
  }

  /** The signature of each of the source's publications that exists. */
  public static Map<String, String> signatures(ResolvedScope resolved) {
    Map<String, String> signatures = new TreeMap<>();
    for (Publication publication : Publication.all(resolved.control()).values()) {
      if (resolved.publications().contains(publication.name())) {
        signatures.put(publication.name(), publication.signature());
      }
    }
    return signatures;
  }

  public static ServerFingerprint parse(String json) {
    if (!json.startsWith("{\"version\":" + VERSION + ",")) {
      throw Fault.setup(
          "The saved state is of a newer pgreflex, or of another kind of source.",
          "Run the version that saved it, or give this source another id.");
    }
    return RecordJson.read(json, ServerFingerprint.class);
  }

  public boolean madeSlot(String name) {
    return madeSlot && slot.equals(name);
  }

  public String json() {
    return RecordJson.write(this);
  }
}
