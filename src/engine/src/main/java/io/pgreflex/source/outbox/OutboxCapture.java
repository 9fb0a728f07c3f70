package io.pgreflex.source.outbox;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SourceHistory;
import io.pgreflex.source.MessageCapture;

/** An open outbox. The reading thread and the checking thread have a connection each. */
final class OutboxCapture implements MessageCapture, SourceHistory {
  private final Bookmark start;
  private final ReaderRegistration registration;
  private final Sequencer sequencer;
  private final OutboxPageReader pages;
  private volatile long confirmed;
  private boolean started;

  OutboxCapture(
      Bookmark start,
      ReaderRegistration registration,
      Sequencer sequencer,
      OutboxPageReader pages) {
    this.start = start;
    this.registration = registration;
    this.sequencer = sequencer;
    this.pages = pages;
    this.confirmed = start.position().lsn();
  }

  @Override
  public Bookmark start() {
    return start;
  }

  @Override
  public boolean convertsText() {
    return pages.convertsText();
  }

  @Override
  public EventBatch read() {
    if (started && !pages.isBehind()) {
      sequencer.advance();
    }
    started = true;
    return pages.next();
  }

  @Override
  public void confirm(Position position) {
    confirmed = position.lsn();
  }

  @Override
  public SourceHistory history() {
    return this;
  }

  /** Synchronized, as this shares the connection of {@link #check}. */
  @Override
  public synchronized boolean lacks(Position position) {
    long era = start.position().era();
    return position.era() > era || (position.era() == era && registration.lacks(position.lsn()));
  }

  @Override
  public synchronized void check() {
    if (!registration.hasToken(start.fingerprint())) {
      throw Fault.outage("The source's row in pgstream.readers is gone.");
    }
    registration.release(confirmed);
  }

  @Override
  public void close() {
    sequencer.close();
    pages.close();
    registration.session().close();
  }
}
