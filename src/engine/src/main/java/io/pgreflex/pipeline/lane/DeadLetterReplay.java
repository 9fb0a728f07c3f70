package io.pgreflex.pipeline.lane;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Position;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.EntryDeadLetters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Delivers the dead letters that the operator replays, and those that waited behind them.
 *
 * <p>A group of letters is stamped with a ticket, and the target commits the next ticket as a mark
 * together with their effects. So after a crash the mark tells which letters are done.
 *
 * @param removal removes replayed letters, and with them saves the mark of their replay
 */
record DeadLetterReplay(LaneContext context, Consumer<Runnable> removal) {
  private static final int GROUP_LETTERS = 1000;
  private static final int GROUP_BYTES = 4 * 1024 * 1024;

  /** Brings the letters in line with the checkpoint, after a start or an outage. */
  void recover() {
    EntryDeadLetters letters = context.letters();
    List<DeadLetter> obsolete = letters.all().stream().filter(this::isObsolete).toList();
    if (!obsolete.isEmpty()) {
      removal.accept(() -> letters.remove(obsolete));
    }
    letters.voidTickets();
  }

  void run(SinkWriter writer) {
    List<DeadLetter> all = context.breaker().readLetters();
    Optional<DeadLetter> oldest = all.stream().filter(FailureBreaker::isProbe).findFirst();
    DeadLetter probe = context.breaker().isOpen() ? oldest.orElse(null) : null;
    List<DeadLetter> due = new ArrayList<>();
    List<DeadLetter> staying = new ArrayList<>();
    Set<Long> held = new HashSet<>();
    for (DeadLetter letter : all) {
      List<Long> keys = List.of(letter.key(), letter.oldKey());
      boolean free = Collections.disjoint(held, keys) && !held.contains(letter.tableKey());
      boolean wanted =
          letter.replay() || letter.state() == DeadLetter.State.WAITING || letter.equals(probe);
      (wanted && free ? due : staying).add(letter);
      if (!(wanted && free) && letter.state().holdsKey()) {
        held.addAll(keys);
      }
    }
    context.parkedKeys().reset(staying);
    context.letters().declineReplay(staying.stream().filter(DeadLetter::replay).toList());
    for (int from = 0; from < due.size(); ) {
      int to = context.planned().reaction().sharesCommits() ? endOfGroup(due, from) : from + 1;
      deliver(due.subList(from, to), writer);
      from = to;
    }
  }

  /** Either its replay was committed, or its parking was not and the event will come again. */
  private boolean isObsolete(DeadLetter letter) {
    boolean replayed = letter.ticket() >= 0 && letter.ticket() < ticket();
    return replayed
        || !context.checkpoint().covers(letter.position(), letter.key(), letter.tableKey());
  }

  private void deliver(List<DeadLetter> group, SinkWriter writer) {
    long ticket = ticket();
    var mark = new CheckpointMark(ReactionCheckpoint.REPLAYS, new Position(0, 0, ticket + 1));
    writer.replay(context.letters().checkOut(group, ticket), mark);
    removal.accept(() -> context.letters().removeReplayed(group));
  }

  private long ticket() {
    return context.checkpoint().get(ReactionCheckpoint.REPLAYS).ordinal();
  }

  private static int endOfGroup(List<DeadLetter> due, int from) {
    int to = from;
    for (long bytes = 0; to < due.size() && to - from < GROUP_LETTERS && bytes < GROUP_BYTES; ) {
      bytes += due.get(to++).bytes();
    }
    return to;
  }
}
