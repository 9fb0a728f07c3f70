package io.pgreflex.pipeline.query;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;

/** One query cannot go on. That ends the run, and the next one resyncs it or leaves it out. */
public final class QueryFault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String query;
  private final Fault fault;

  public QueryFault(String query, Fault fault) {
    super(fault.getMessage(), fault, false, false);
    this.query = query;
    this.fault = fault;
  }

  /** Blames a query for its own faults, but not for those of the store or the source. */
  public static RuntimeException blame(String query, Fault fault) {
    boolean own =
        switch (fault.kind()) {
          case CONFIG, STALE, GAP -> true;
          default -> fault.code() == FailureCode.NO_ROOM;
        };
    return own ? new QueryFault(query, fault) : fault;
  }

  public String query() {
    return query;
  }

  public Fault fault() {
    return fault;
  }
}
