package io.pgreflex.testkit;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;

/** What the host logs while this is open. */
public final class Logged extends Handler implements AutoCloseable {
  private final java.util.logging.Logger logger = java.util.logging.Logger.getLogger("io.pgreflex");
  private final List<String> lines = new CopyOnWriteArrayList<>();

  public Logged() {
    logger.addHandler(this);
  }

  public String text() {
    return String.join("\n", lines);
  }

  @Override
  public void publish(LogRecord entry) {
    lines.add(new SimpleFormatter().formatMessage(entry));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
  }
}
