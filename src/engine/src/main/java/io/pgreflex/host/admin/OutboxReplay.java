package io.pgreflex.host.admin;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.ConfiguredReader;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.ReplayableSource;
import io.pgreflex.store.DeadLetter;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.SourceDeadLetters;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Delivers an outbox's retained events to one reaction again. They are queued as dead letters that
 * await a replay, so that a crash neither loses nor doubles one and no other reaction notices.
 */
final class OutboxReplay {
  private static final int MAX_EVENTS = 200_000;

  private final ReplayableSource outbox;
  private final StoreAddress state;
  private final String reaction;
  private long queued;

  private OutboxReplay(ReplayableSource outbox, StoreAddress state, String reaction) {
    this.outbox = outbox;
    this.state = state;
    this.reaction = reaction;
  }

  /** Returns what happened, for each outbox that the reaction follows. */
  static List<String> run(HostConfig config, String reaction, Instant since, Instant until) {
    var followed = config.reaction(reaction).map(it -> it.options().sources()).orElse(List.of());
    List<String> report = new ArrayList<>();
    for (ConfiguredReader reader : ConfiguredReader.of(config, null)) {
      if (followed.contains(reader.source())
          && reader.reader().source() instanceof ReplayableSource outbox) {
        report.add(new OutboxReplay(outbox, reader.state(), reaction).run(since, until));
      }
    }
    if (report.isEmpty()) {
      throw Fault.config(
          "The config has no reaction "
              + reaction
              + " that follows a source of kind postgres-outbox.",
          "Only those keep their events.");
    }
    return report;
  }

  private String run(Instant since, Instant until) {
    try (StateStore store = state.find().orElseThrow(this::neverRan)) {
      SavedReactions.Entry entry = EntryControl.saved(store, reaction);
      boolean running = store.lease().isHeld();
      // What was delivered a moment ago is not yet behind the saved position.
      Position head = outbox.head(saved());
      var unused = !running || PipelineStores.await(() -> !saved().position().isBefore(head));
      Position end = saved().position();
      if (store.backlog(entry.lineage()).extent().events() > 0) {
        throw Fault.setup(
            "Reaction " + reaction + " has a backlog, whose events it would get twice.",
            "Let it catch up first.");
      }
      store.transaction(
          () -> {
            outbox.history(since, until, end, events -> queue(store, events));
            wake(store);
          });
      return "%d events of source %s go to reaction %s again%s."
          .formatted(queued, state.source(), reaction, running ? "" : " when a host next starts");
    }
  }

  private void queue(StateStore store, List<Event> events) {
    queued += events.size();
    if (queued > MAX_EVENTS) {
      throw Fault.setup(
          "That is more than the " + MAX_EVENTS + " events of one replay, so none is replayed.",
          "Replay a part at a time, with --until.");
    }
    store.deadLetters(reaction).put(events, DeadLetter.State.WAITING, "A replay was asked for.");
  }

  private void wake(StateStore store) {
    store.deadLetters(reaction).all().stream()
        .filter(letter -> letter.state() == DeadLetter.State.WAITING)
        .findAny()
        .map(letter -> new SourceDeadLetters.Selection(List.of(letter.id()), List.of(reaction)))
        .ifPresent(choice -> store.allDeadLetters().replay(choice, false));
  }

  private Bookmark saved() {
    return Optional.ofNullable(SavedSource.peek(state)).orElseThrow(this::neverRan);
  }

  private Fault neverRan() {
    return EntryControl.neverRan(reaction);
  }
}
