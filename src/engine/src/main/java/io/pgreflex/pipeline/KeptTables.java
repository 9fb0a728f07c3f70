package io.pgreflex.pipeline;

import io.pgreflex.event.Relation;
import java.util.List;

/** The tables of a target that can be compared with the source, and so need only the difference. */
public interface KeptTables extends HeldKeys {
  /**
   * Whether its rows can be found by the table's key, which may have changed since. If not, they
   * are replaced, so this fails where that would lose data of the user's.
   */
  boolean isComparable(Relation table);

  /** Creates the tables or takes them over, so that they accept changes before they are filled. */
  void adopt(List<Relation> tables);

  /** Frees the connection, as is due after a failure too. The next call opens another. */
  void disconnect();
}
