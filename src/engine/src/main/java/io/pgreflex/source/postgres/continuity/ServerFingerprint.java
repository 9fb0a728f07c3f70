package io.pgreflex.source.postgres.continuity;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.Publication;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
 * @param sightings by the table's OID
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
    List<SavedTable> tables,
    @Nullable ServerUptime life,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Map<Integer, Sighting> sightings) {
  private static final int VERSION = 1;

  /** A fingerprint with no tables yet. */
  public static ServerFingerprint of(
      ReplicationConnection.Identity server,
      boolean madeSlot,
      ServerUptime last,
      ResolvedScope resolved) {
    return new ServerFingerprint(
        VERSION,
        server.systemId(),
        server.timeline(),
        server.database(),
        resolved.names().slot(),
        madeSlot,
        signatures(resolved),
        resolved.scope().fingerprint(),
        List.of(),
        ServerUptime.of(resolved.control(), server.timeline(), last),
        Map.of());
  }

  ServerFingerprint with(List<SavedTable> others, Map<Integer, Sighting> seen) {
    return with(others, seen, life);
  }

  ServerFingerprint with(
      List<SavedTable> others, Map<Integer, Sighting> seen, @Nullable ServerUptime uptime) {
    return new ServerFingerprint(
        version,
        systemId,
        timeline,
        database,
        slot,
        madeSlot,
        publications,
        scope,
        others,
        uptime,
        seen);
  }

  /** The tables that have been tracked. The source goes on while one of them is missing. */
  public Set<TableName> tableNames() {
    return tables.stream().map(SavedTable::name).collect(toSet());
  }

  /** The listed tables that the catalog lacked. */
  public List<TableName> missingTables() {
    return tables.stream().filter(SavedTable::isMissing).map(SavedTable::name).toList();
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
