package io.pgreflex.source.postgres;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;

/** What the source logs while this is open. */
final class Logged extends Handler implements AutoCloseable {
  private final java.util.logging.Logger logger =
      java.util.logging.Logger.getLogger(Logged.class.getPackageName());
  private final List<String> lines = new CopyOnWriteArrayList<>();

  Logged() {
    logger.addHandler(this);
  }

  String text() {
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
