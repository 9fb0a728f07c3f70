package io.pgreflex.postgres.copy;

import io.pgreflex.fault.Fault;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Passes csv or text on to COPY, which parses the values. The scanner fixes what COPY would refuse
 * for no good reason (mixed line endings, empty lines), and refuses what COPY would silently
 * misread (a stray quote, the end marker, a date in an unknown order).
 */
final class CopyScanner {
  private enum State {
    LINE_START,
    FIELD_START,
    PLAIN,
    QUOTED,
    QUOTED_ESCAPE,
    CLOSED,
    BACKSLASH,
    MARKER
  }

  private static final int NO_DATE = -1;

  private final List<CopyTarget.Field> columns;
  private final boolean csv;
  private final boolean checksDates;
  private final boolean needsValue;
  private final int delimiter;
  private final int quote;
  private final int escape;
  private final boolean[] special = new boolean[256];
  // The lines that the server does not count.
  private final BitSet unseen = new BitSet();
  private State state = State.LINE_START;
  private boolean inHeader;
  private boolean inFirstRow = true;
  private boolean afterReturn;
  private boolean hasValue;
  private int line = 1;
  private int rowLine = 1;
  private int field;
  private int dateDigits = NO_DATE;

  CopyScanner(CopyTarget table, CopyOptions options) {
    columns = table.columns();
    csv = options.isCsv();
    checksDates = options.dateOrder() == null;
    needsValue = csv && options.nullText() == null;
    delimiter = options.delimiterChar();
    quote = csv ? options.quoteChar() : -1;
    escape = csv ? options.escapeChar() : '\\';
    inHeader = options.hasHeader();
    IntStream.of('\r', '\n', delimiter, quote, escape)
        .filter(c -> c >= 0)
        .forEach(c -> special[c] = true);
  }

  /** Rewrites the next bytes of the input in place, and returns how many are left to send. */
  int scan(byte[] bytes, int length) {
    int kept = 0;
    for (int i = 0; i < length; i++) {
      boolean inValue = state == State.PLAIN || state == State.QUOTED;
      if (inValue && dateDigits == NO_DATE && !inHeader && !afterReturn) {
        while (i < length - 1 && !special[bytes[i] & 0xFF]) {
          bytes[kept++] = bytes[i++];
        }
      }
      int c = bytes[i] & 0xFF;
      boolean sent = !inHeader;
      if ((c == '\n' || c == '\r') && state != State.QUOTED && state != State.QUOTED_ESCAPE) {
        sent &= !(c == '\n' && afterReturn) && endLine();
        bytes[kept] = '\n';
      } else {
        step(c);
        bytes[kept] = (byte) c;
      }
      kept += sent ? 1 : 0;
      afterReturn = c == '\r';
    }
    return kept;
  }

  /** Called at the end of the input. */
  void finish() {
    if (state == State.QUOTED || state == State.QUOTED_ESCAPE) {
      line = rowLine;
      throw refusal("a quote is never closed.", "Close it, or check that the file is complete.");
    }
    checkLine();
  }

  /** The line of the input that the server knows by this number. */
  long lineOf(long counted) {
    long actual = counted;
    for (int i = unseen.nextSetBit(0); i >= 0 && i <= actual; i = unseen.nextSetBit(i + 1)) {
      actual++;
    }
    return actual;
  }

  /** Where the scanner is, to follow the word "line" or "row". */
  String place() {
    return line
        + (inHeader || field >= columns.size() ? "" : ", column " + columns.get(field).name());
  }

  /** Returns whether the line break is sent. In a single column an empty line is a value. */
  private boolean endLine() {
    checkLine();
    hasValue = false;
    boolean empty = state == State.LINE_START;
    boolean skipped = inHeader || (empty && columns.size() > 1);
    if (skipped) {
      unseen.set(line);
    }
    inHeader &= empty;
    inFirstRow &= skipped;
    rowLine = ++line;
    field = 0;
    dateDigits = NO_DATE;
    state = State.LINE_START;
    return !skipped;
  }

  private void checkLine() {
    refuseMarker();
    if (needsValue && field > 0 && !hasValue) {
      field = columns.size();
      throw new Malformed(TextInput.onlyDelimiters());
    }
  }

  private void step(int c) {
    hasValue |= c != delimiter;
    if (state == State.LINE_START || state == State.FIELD_START) {
      boolean isDate = field < columns.size() && columns.get(field).isDate();
      dateDigits = isDate && checksDates && !inHeader ? 0 : NO_DATE;
    }
    if (dateDigits != NO_DATE) {
      watchDate(c);
    }
    state =
        switch (state) {
          case QUOTED -> quoted(c);
          case QUOTED_ESCAPE -> c == quote || c == escape ? State.QUOTED : quoted(c);
          case BACKSLASH -> c == '.' ? State.MARKER : csv ? unquoted(c) : State.PLAIN;
          default -> unquoted(c);
        };
  }

  private State quoted(int c) {
    if (c == '\n') {
      // Until it has seen a line end, the server counts carriage returns instead.
      unseen.set(line++, inHeader || (inFirstRow && !afterReturn));
    }
    return c == quote ? State.CLOSED : c == escape ? State.QUOTED_ESCAPE : State.QUOTED;
  }

  private State unquoted(int c) {
    if (!csv) {
      refuseMarker();
    }
    boolean atStart = state == State.LINE_START || state == State.FIELD_START;
    if (c == delimiter) {
      field++;
      return State.FIELD_START;
    } else if (c == quote && (atStart || (state == State.CLOSED && escape == quote))) {
      return State.QUOTED;
    } else if (c == quote || state == State.CLOSED) {
      throw refusal(
          "a quote is in the middle of a value.",
          "Quote the whole value, with no space around it, and double the quotes in it; or set delimiter, quote or escape to what the input uses.");
    }
    return c == '\\' && (!csv || state == State.LINE_START) ? State.BACKSLASH : State.PLAIN;
  }

  private void watchDate(int c) {
    if (c >= '0' && c <= '9') {
      dateDigits = dateDigits < 2 ? dateDigits + 1 : NO_DATE;
    } else if (dateDigits > 0 && "/.- ".indexOf(c) >= 0) {
      throw refusal(
          "a date does not start with a year of four digits, so its order is unknown.",
          "Set dateOrder to dmy, mdy or ymd.");
    } else if (c != quote && c != ' ') {
      dateDigits = NO_DATE;
    }
  }

  private void refuseMarker() {
    if (state == State.MARKER) {
      throw refusal(
          "PostgreSQL takes \\. for the end of the data.",
          csv ? "Remove the line, or quote it." : "Remove it, or double the backslash.");
    }
  }

  private static Malformed refusal(String problem, String remedy) {
    return new Malformed(Fault.data(problem, remedy));
  }

  /** A fault at the scanner's {@link #place}. */
  static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final Fault fault;

    Malformed(Fault fault) {
      this.fault = fault;
    }
  }
}
