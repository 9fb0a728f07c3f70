package io.pgreflex.event;

import java.util.List;
import java.util.Optional;

/** What the server's planner expects of some columns of a table. */
public record SizeEstimate(long rows, long bytesPerRow) {
  /** Gives those of one or more sources. */
  public interface Estimator {
    /** Empty if it is not known. With {@code distinct}, equal rows count once. */
    Optional<SizeEstimate> estimate(Relation table, List<String> columns, boolean distinct);
  }
}
