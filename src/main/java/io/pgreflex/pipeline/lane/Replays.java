package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Mark;
import io.pgreflex.event.Position;
import io.pgreflex.store.DeadLetters;
import io.pgreflex.store.Letter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Delivers the dead letters that the operator replays, and those that waited behind them.
 *
 * <p>A group of letters is stamped with a ticket, and the target commits the next ticket as a mark
 * together with their effects. So after a crash the mark tells which letters are done.
 */
final class Replays {
  private static final int GROUP_LETTERS = 1000;
  private static final int GROUP_BYTES = 4 * 1024 * 1024;

  private final Seat seat;
  private final Consumer<Runnable> removal;

  /**
   * @param removal removes replayed letters, and with them saves the mark of their replay
   */
  Replays(Seat seat, Consumer<Runnable> removal) {
    this.seat = seat;
    this.removal = removal;
  }

  /** Brings the letters in line with the checkpoint, after a start or an outage. */
  void recover() {
    DeadLetters letters = seat.letters();
    List<Letter> obsolete = letters.all().stream().filter(this::isObsolete).toList();
    if (!obsolete.isEmpty()) {
      removal.accept(() -> letters.remove(obsolete));
    }
    letters.voidTickets();
  }

  void run(Delivery delivery) {
    List<Letter> all = seat.flood().readLetters();
    Letter probe =
        all.stream()
            .filter(Flood::isProbe)
            .findFirst()
            .filter(oldest -> seat.flood().isRaging())
            .orElse(null);
    List<Letter> due = new ArrayList<>();
    List<Letter> staying = new ArrayList<>();
    Set<Long> held = new HashSet<>();
    for (Letter letter : all) {
      List<Long> keys = List.of(letter.key(), letter.oldKey());
      boolean free = Collections.disjoint(held, keys) && !held.contains(letter.tableKey());
      boolean wanted =
          letter.replay() || letter.state() == Letter.State.WAITING || letter.equals(probe);
      (wanted && free ? due : staying).add(letter);
      if (!(wanted && free) && letter.state().holdsKey()) {
        held.addAll(keys);
      }
    }
    seat.parking().reset(staying);
    seat.letters().declineReplay(staying.stream().filter(Letter::replay).toList());
    for (int from = 0; from < due.size(); ) {
      int to = seat.subscriber().reaction().sharesCommits() ? endOfGroup(due, from) : from + 1;
      deliver(due.subList(from, to), delivery);
      from = to;
    }
  }

  /** Either its replay was committed, or its parking was not and the event will come again. */
  private boolean isObsolete(Letter letter) {
    boolean replayed = letter.ticket() >= 0 && letter.ticket() < ticket();
    return replayed
        || !seat.checkpoint().covers(letter.position(), letter.key(), letter.tableKey());
  }

  private void deliver(List<Letter> group, Delivery delivery) {
    long ticket = ticket();
    delivery.replay(seat.letters().checkOut(group, ticket));
    delivery.commit(new Mark(Checkpoint.REPLAYS, new Position(0, 0, ticket + 1)));
    removal.accept(() -> seat.letters().removeReplayed(group));
  }

  private long ticket() {
    return seat.checkpoint().get(Checkpoint.REPLAYS).ordinal();
  }

  private static int endOfGroup(List<Letter> due, int from) {
    int to = from;
    for (long bytes = 0; to < due.size() && to - from < GROUP_LETTERS && bytes < GROUP_BYTES; ) {
      bytes += due.get(to++).bytes();
    }
    return to;
  }
}
