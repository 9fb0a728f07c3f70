package io.pgreflex.pipeline;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Some events of a {@link Sink#write} failed through their own fault. The events before them stand,
 * and the ones after them were not tried.
 */
public final class Rejection extends Exception {
  private static final long serialVersionUID = 1L;

  // Outages that one row can cause too: a missing file, and a limit on memory or temporary files.
  private static final Set<String> OF_ONE_ROW = Set.of("58P01", "58P02", "53200", "53400");

  private final int from;
  private final int to;
  private final boolean passOver;
  private final @Nullable Fault doubt;

  private Rejection(int from, int to, boolean passOver, String reason, @Nullable Fault doubt) {
    super(reason, null, false, false);
    this.from = from;
    this.to = to;
    this.passOver = passOver;
    this.doubt = doubt;
  }

  /** The event is retried, then parked, and later events of its key wait behind it. */
  public static Rejection of(int index, String reason) {
    return ofAll(index, index + 1, reason);
  }

  /**
   * The events in [from, to) failed together. They are retried together, then one at a time to find
   * the cause. An empty range blames a large transaction, whose earlier parts are gone.
   */
  public static Rejection ofAll(int from, int to, String reason) {
    return new Rejection(from, to, false, reason, null);
  }

  /** Whether the event at hand may have caused this failure of its statement. */
  public static boolean mayExplain(Fault failure) {
    return failure.kind() == Fault.Kind.DATA
        || OF_ONE_ROW.contains(failure.sqlState())
        || (failure.kind() == Fault.Kind.SETUP && !failure.sqlState().isEmpty());
  }

  /**
   * For a failure that the event {@link #mayExplain}. One that looks like a fault of the set-up,
   * such as a missing table, is an outage until other events are seen to pass.
   */
  public static Rejection of(int index, Fault failure) {
    boolean certain =
        failure.kind() == Fault.Kind.DATA || failure.code() == FailureCode.VALUE_REFUSED;
    return new Rejection(index, index + 1, false, failure.getMessage(), certain ? null : failure);
  }

  /** The event cannot even be tried, as when its template fails. It is kept and passed over. */
  public static Rejection passOver(int index, String reason) {
    return new Rejection(index, index + 1, true, reason, null);
  }

  /** The same failure, as an index into a list that has this many more events in front. */
  public Rejection shifted(int events) {
    return new Rejection(from + events, to + events, passOver, getMessage(), doubt);
  }

  public int from() {
    return from;
  }

  public int to() {
    return to;
  }

  public boolean isPassOver() {
    return passOver;
  }

  /** The outage that this is, unless other events pass. Null if the events are surely at fault. */
  public @Nullable Fault doubt() {
    return doubt;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
