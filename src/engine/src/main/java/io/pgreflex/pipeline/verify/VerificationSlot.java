package io.pgreflex.pipeline.verify;

import static java.util.Objects.requireNonNull;

import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.store.Verifications.Request;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The verification that one entry is asked for, and the one that its thread is working on. */
public final class VerificationSlot {
  private volatile @Nullable Request asked;
  private @Nullable Request finished;
  private @Nullable Verification running;

  /**
   * Takes the source's due requests, and returns whether this entry has one. Any thread may call
   * it.
   */
  public boolean offer(String entry, List<Request> due) {
    asked = due.stream().filter(request -> request.entry().equals(entry)).findAny().orElse(null);
    return asked != null;
  }

  /** The verification to work on, if one is due. */
  public Optional<Verification> due(Function<Request, Verification> start) {
    Request request = asked;
    if (running != null && !running.request().equals(request)) {
      abandon();
    }
    if (running == null && request != null && !request.equals(finished)) {
      running = start.apply(request);
    }
    return running();
  }

  public Optional<Verification> running() {
    return Optional.ofNullable(running);
  }

  /** Stores the result of the one that is running. */
  public void finish(EntryStatus status) {
    Verification ended = requireNonNull(running);
    ended.finish(status);
    finished = ended.request();
    running = null;
  }

  /** One that is still asked for will start again. */
  public void abandon() {
    running().ifPresent(Verification::abandon);
    running = null;
  }
}
