package io.pgreflex.pipeline;

import io.pgreflex.event.Commit;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The transactions that a read has seen, by the low 32 bits of their ids.
 *
 * @param end no transaction from this one on had ended
 * @param running those before it that had not
 */
public record TransactionSnapshot(int end, Set<Integer> running) {
  /** Reads the text of a {@code pg_snapshot}. */
  public static TransactionSnapshot parse(String text) {
    List<Integer> ids = Stream.of(text.split("[:,]")).map(id -> (int) Long.parseLong(id)).toList();
    return new TransactionSnapshot(ids.get(1), Set.copyOf(ids.subList(2, ids.size())));
  }

  /** Takes a {@link Commit#xid}. The ids wrap around, so they are compared by their difference. */
  public boolean includes(int xid) {
    return xid == Commit.NO_XID || (xid - end < 0 && !running.contains(xid));
  }
}
