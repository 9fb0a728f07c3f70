package io.pgreflex.source;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.TableReader;
import java.util.List;

/** A capture that has only messages: no tables to copy or to query, and nothing to confirm. */
public interface MessageCapture extends Capture {
  @Override
  default List<Relation> tables() {
    return List.of();
  }

  @Override
  default List<ForeignKey> foreignKeys() {
    return List.of();
  }

  @Override
  default TableReader reader() {
    throw Fault.config(
        "It has messages and no tables, so a query cannot read it.",
        "Give the query a source of kind postgres.");
  }

  @Override
  default Position end() {
    return start().position();
  }

  @Override
  default void confirm(Position position) {}

  @Override
  default void tick() {}
}
