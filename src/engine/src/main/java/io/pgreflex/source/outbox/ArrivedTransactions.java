package io.pgreflex.source.outbox;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.Pgoutput.Attribute;
import io.pgreflex.postgres.Pgoutput.RelationMessage;
import io.pgreflex.postgres.ReplicationStream;
import io.pgreflex.postgres.StatementBatch;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The transactions that a slot has sent with events of one stream. One that has begun to arrive has
 * committed, so it can be passed on before its end has come.
 */
final class ArrivedTransactions implements ReplicationStream.Listener {
  private record Transaction(String xid, String createdAt) {}

  private record First(String seq, long micros) {}

  private final String stream;
  private final Map<Transaction, First> arrived = new LinkedHashMap<>();
  private final Map<Integer, List<String>> columns = new HashMap<>();
  private boolean inTransaction;
  private long lsn;
  private long micros;

  ArrivedTransactions(long stream, long lsn) {
    this.stream = String.valueOf(stream);
    this.lsn = lsn;
  }

  int size() {
    return arrived.size();
  }

  /** Every transaction before this has arrived. */
  long lsn() {
    return lsn;
  }

  /** When the latest transaction committed. */
  long micros() {
    return micros;
  }

  void drainInto(StatementBatch batch) {
    if (!arrived.isEmpty()) {
      batch.add(
          "SELECT pgstream.admit($1, $2, $3, $4, $5)",
          stream,
          array(arrived.keySet(), Transaction::xid),
          array(arrived.keySet(), Transaction::createdAt),
          array(arrived.values(), First::seq),
          array(arrived.values(), first -> String.valueOf(first.micros())));
      arrived.clear();
    }
  }

  @Override
  public void keepalive(long walEnd) {
    lsn = inTransaction ? lsn : Math.max(lsn, walEnd);
  }

  @Override
  public void begin(long finalLsn, long unixMicros, int xid) {
    inTransaction = true;
    micros = unixMicros;
  }

  @Override
  public void commit(long endLsn) {
    inTransaction = false;
    lsn = endLsn;
  }

  @Override
  public void relation(RelationMessage relation) {
    if (relation.namespace().equals("pgstream") && relation.name().equals("events")) {
      columns.put(relation.oid(), relation.columns().stream().map(Attribute::name).toList());
    }
  }

  @Override
  public void insert(int relationOid, Tuple row) {
    List<String> names = columns.get(relationOid);
    if (names == null) {
      return;
    }
    UnaryOperator<String> value = name -> requireNonNull(row.text(names.indexOf(name)));
    if (value.apply("stream_id").equals(stream)) {
      arrived.computeIfAbsent(
          new Transaction(value.apply("xid"), value.apply("created_at")),
          transaction -> new First(value.apply("seq"), micros));
    }
  }

  /** Numbers and times need no escaping. */
  private static <T> String array(Collection<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining("\",\"", "{\"", "\"}"));
  }
}
