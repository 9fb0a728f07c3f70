package io.pgreflex.pipeline;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import java.util.List;
import java.util.Map;

/**
 * A source's tables at one moment, in the shape that their events would have.
 *
 * @param unreadable the tables whose existing rows cannot be read, each with the reason
 */
public record SourceTables(
    List<Relation> tables, List<ForeignKey> foreignKeys, Map<Relation, Fault> unreadable) {

  public static final SourceTables NONE = new SourceTables(List.of(), List.of(), Map.of());
}
