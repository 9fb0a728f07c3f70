package io.pgreflex.postgres;

import io.pgreflex.event.Tuple;
import java.util.Arrays;

/** Rows in COPY's text format. The server loads the first while the rest are being written. */
public final class CopyRows {
  private final StatementBatch batch;
  private byte[] out = new byte[1024];
  private int size;

  CopyRows(StatementBatch batch) {
    this.batch = batch;
  }

  public void add(Tuple row, int column) {
    if (!row.isSent(column)) {
      throw new IllegalArgumentException("column " + column + " was not sent");
    }
    int length = row.isNull(column) ? 0 : row.length(column);
    if (out.length - size < 2L * length + 3) {
      out = Arrays.copyOf(out, Math.toIntExact(Math.max(2L * size, size + 2L * length + 3)));
    }
    if (row.isNull(column)) {
      escape('N');
    }
    byte[] in = row.bytes();
    int unescapedFrom = row.offset(column);
    int end = unescapedFrom + length;
    for (int i = unescapedFrom; i < end; i++) {
      byte each = in[i];
      if (each == '\\' || each == '\t' || each == '\n' || each == '\r') {
        append(in, unescapedFrom, i);
        escape(each == '\t' ? 't' : each == '\n' ? 'n' : each == '\r' ? 'r' : '\\');
        unescapedFrom = i + 1;
      }
    }
    if (length > 0) {
      append(in, unescapedFrom, end);
    }
    out[size++] = '\t';
  }

  public void endRow() {
    out[size - 1] = '\n';
    if (size >= StatementBatch.SEND_THRESHOLD) {
      batch.copyData(out, size);
      size = 0;
    }
  }

  public void end() {
    batch.copyData(out, size);
    batch.copyDone();
  }

  private void append(byte[] in, int from, int to) {
    System.arraycopy(in, from, out, size, to - from);
    size += to - from;
  }

  private void escape(char letter) {
    out[size++] = '\\';
    out[size++] = (byte) letter;
  }
}
