package io.pgreflex.pipeline.feed;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;

/** One query cannot go on. That ends the run, and the next one resyncs it or leaves it out. */
final class QueryFault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String query;
  private final Fault fault;

  QueryFault(String query, Fault fault) {
    super(fault.getMessage(), fault, false, false);
    this.query = query;
    this.fault = fault;
  }

  /** Blames a query for its own faults, but not for those of the store or the source. */
  static RuntimeException blame(String query, Fault fault) {
    boolean own =
        switch (fault.kind()) {
          case CONFIG, STALE, GAP -> true;
          default -> fault.code() == FailureCode.MEMORY_LIMIT;
        };
    return own ? new QueryFault(query, fault) : fault;
  }

  String query() {
    return query;
  }

  Fault fault() {
    return fault;
  }
}
