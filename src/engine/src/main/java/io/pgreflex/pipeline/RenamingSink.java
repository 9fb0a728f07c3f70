package io.pgreflex.pipeline;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import java.util.List;

/** Passes events on under their {@link CurrentNames}. */
record RenamingSink(Sink sink, CurrentNames names) implements Sink {
  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    sink.write(names.of(events), more);
  }

  @Override
  public void commit(CheckpointMark mark) {
    sink.commit(mark);
  }

  @Override
  public void rollback() {
    sink.rollback();
  }

  @Override
  public List<CheckpointMark> marks() {
    return sink.marks();
  }

  @Override
  public void verify() {
    sink.verify();
  }

  @Override
  public boolean hasOtherLineage() {
    return sink.hasOtherLineage();
  }

  @Override
  public void close() {
    sink.close();
  }
}
