package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.pgreflex.event.Tuple;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Statements that are sent without waiting for each other's answers. The server starts on the first
 * while the rest are still being written, and skips all that follow a failure.
 *
 * <p>Parameters travel as text and the server parses them, so no value is ever coerced here. A
 * statement is prepared once in each batch, so a replaced procedure cannot outdate it. Behind a
 * pooler only the unnamed statement is used, as a named one would stay in an application's session.
 */
public final class StatementBatch {
  static final int SEND_THRESHOLD = 32 * 1024;

  private static final byte[] UNNAMED = name("");

  private final Session session;
  private final Map<String, byte[]> prepared = new HashMap<>();
  private ByteBuf out = Unpooled.buffer(1024);
  private int lengthIndex;
  private int statements;
  private int completed;
  private boolean ownsTransaction;

  StatementBatch(Session session) {
    this.session = session;
  }

  /** Adds a statement. A {@code byte[]} is a bytea; any other parameter is sent as its text. */
  public StatementBatch add(String sql, @Nullable Object... parameters) {
    return add(sql, false, parameters);
  }

  StatementBatch add(String sql, boolean binaryResult, @Nullable Object[] parameters) {
    bind(UNNAMED, sql).writeShort(parameters.length);
    for (Object parameter : parameters) {
      out.writeShort(parameter instanceof byte[] ? 1 : 0);
    }
    out.writeShort(parameters.length);
    for (Object parameter : parameters) {
      if (parameter == null) {
        out.writeInt(-1);
      } else {
        byte[] value = parameter instanceof byte[] raw ? raw : parameter.toString().getBytes(UTF_8);
        out.writeInt(value.length).writeBytes(value);
      }
    }
    endBind(binaryResult);
    return execute(UNNAMED);
  }

  /** Adds a statement whose parameters are the columns of a row, which are copied as they are. */
  public StatementBatch addRow(String sql, Tuple parameters) {
    bindRow(UNNAMED, sql, parameters);
    return execute(UNNAMED);
  }

  void bindRow(byte[] portal, String sql, Tuple parameters) {
    bind(portal, sql).writeShort(0).writeShort(parameters.size());
    for (int i = 0; i < parameters.size(); i++) {
      if (!parameters.isSent(i)) {
        throw new IllegalArgumentException("parameter " + (i + 1) + " was not sent");
      } else if (parameters.isNull(i)) {
        out.writeInt(-1);
      } else {
        out.writeInt(parameters.length(i))
            .writeBytes(parameters.bytes(), parameters.offset(i), parameters.length(i));
      }
    }
    endBind(false);
  }

  /**
   * Adds a COPY FROM STDIN. Its rows must be ended before anything else is added. The server drops
   * them if it never starts.
   */
  public CopyRows copy(String sql) {
    add(sql);
    return new CopyRows(this);
  }

  void copyData(byte[] rows, int length) {
    begin('d').writeBytes(rows, 0, length);
    end();
    sendIfLarge();
  }

  void copyDone() {
    begin('c');
    end();
  }

  /** Has the server check a statement without running it. */
  public StatementBatch parse(String sql) {
    var unused = prepare(sql);
    return this;
  }

  /** How many statements have been added. */
  public int size() {
    return statements;
  }

  /** How many statements succeeded, which after a fault is the index of the one that failed. */
  public int completed() {
    return completed;
  }

  /** Waits for all the statements. Call this exactly once, whatever happened while adding them. */
  public void run() {
    run(row -> {});
  }

  public void run(Consumer<Tuple> rows) {
    begin('S');
    end();
    send();
    session.finish(ownsTransaction, () -> session.awaitReady(rows, () -> completed++));
  }

  static byte[] name(String name) {
    return (name + "\0").getBytes(UTF_8);
  }

  /** Closes a statement (S) or a portal (P), if it exists. */
  void close(char kind, byte[] name) {
    begin('C').writeByte(kind).writeBytes(name);
    end();
  }

  private ByteBuf bind(byte[] portal, String sql) {
    byte[] name = prepare(sql);
    return begin('B').writeBytes(portal).writeBytes(name);
  }

  private void endBind(boolean binaryResult) {
    out.writeShort(1).writeShort(binaryResult ? 1 : 0);
    end();
  }

  private byte[] prepare(String sql) {
    byte[] name = prepared.get(sql);
    if (name != null) {
      return name;
    }
    if (session.isPooled()) {
      prepared.clear();
      name = UNNAMED;
    } else {
      name = name("pgreflex" + prepared.size());
      close('S', name);
    }
    prepared.put(sql, name);
    begin('P').writeBytes(name).writeBytes(sql.getBytes(UTF_8)).writeByte(0).writeShort(0);
    end();
    return name;
  }

  StatementBatch execute(byte[] portal) {
    begin('E').writeBytes(portal).writeInt(0);
    end();
    statements++;
    sendIfLarge();
    return this;
  }

  private void sendIfLarge() {
    if (out.readableBytes() >= SEND_THRESHOLD) {
      send();
      // More is likely to follow, and growing a buffer copies it.
      out = Unpooled.buffer(2 * SEND_THRESHOLD);
    }
  }

  private void send() {
    ownsTransaction |= session.beginForSettings();
    session.connection().send(out);
  }

  private ByteBuf begin(char type) {
    lengthIndex = out.writeByte(type).writerIndex();
    return out.writeInt(0);
  }

  private void end() {
    out.setInt(lengthIndex, out.writerIndex() - lengthIndex);
  }
}
