package io.pgreflex.source.csv;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One pass over one file. Each row has a position of its own, and those of the next file go on from
 * the last.
 *
 * @param from where reading goes on
 * @param first the position of the file's first row
 * @param batch kept from the start of the load, since checkpoints lie between its messages
 * @param micros when the load began
 */
record CsvPass(Position from, String fingerprint, long first, long rows, int batch, long micros) {
  private static final Logger LOG = Logger.getLogger(CsvPass.class);
  private static final long MAX_SINGLE_MESSAGE = 16 << 20;

  /** Reads the file through, so that a malformed one is refused before any row is delivered. */
  static CsvPass resume(CsvSettings settings, @Nullable Bookmark saved, boolean again) {
    CsvPass last = saved == null ? null : of(saved);
    CsvPass next = validate(settings, new Position(0, last == null ? 1 : last.end(), 0));
    if (last == null) {
      return next;
    }
    boolean same = last.fingerprint.equals(next.fingerprint) && last.rows == next.rows;
    boolean finished = last.from.lsn() >= last.end();
    if (same && finished && !again) {
      LOG.infof(
          "%s has been loaded before. To load it again, run pgreflex resync.", settings.path());
      return last;
    }
    if (!same && !finished && !again) {
      throw Fault.setup(
          settings.path() + " has changed since its load was interrupted.",
          "Put the earlier file back, or run pgreflex resync to load this one from its first row.");
    }
    return same && !finished ? last : next;
  }

  long end() {
    return first + rows;
  }

  Bookmark bookmark() {
    return new Bookmark(from, fingerprint + " " + first + " " + rows + " " + batch + " " + micros);
  }

  private static CsvPass of(Bookmark saved) {
    String[] parts = saved.fingerprint().split(" ", -1);
    return new CsvPass(
        saved.position(),
        parts[0],
        Long.parseLong(parts[1]),
        Long.parseLong(parts[2]),
        Integer.parseInt(parts[3]),
        Long.parseLong(parts[4]));
  }

  private static CsvPass validate(CsvSettings settings, Position from) {
    int batch = settings.rowsPerMessage();
    try (CsvFile file = CsvFile.open(settings)) {
      long rows = 0;
      while (file.next() != null) {
        rows++;
        if (batch == CsvSettings.WHOLE_FILE && file.chars() > MAX_SINGLE_MESSAGE) {
          throw Fault.data(
              settings.path() + " is larger than the 16 MB of one message.", "Set stream to true.");
        }
      }
      long micros = System.currentTimeMillis() * 1000;
      return new CsvPass(from, file.fingerprint(), from.lsn(), rows, batch, micros);
    } catch (Fault e) {
      // Trying again would not help, and this kind ends a host that is starting.
      throw Fault.setup(e.problem(), e.remedy());
    }
  }
}
