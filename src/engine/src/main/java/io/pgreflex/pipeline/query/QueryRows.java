package io.pgreflex.pipeline.query;

import io.pgreflex.event.Checksum;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.query.KeptRowAudit;
import io.pgreflex.query.Query;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that a query keeps of one table. */
public record QueryRows(Query query, Relation table, KeptRowAudit audit) implements HeldRows {
  public QueryRows(Query query, Relation table) {
    this(query, table, query.audit(table));
  }

  @Override
  public Page page(Relation shape, @Nullable List<String> from) {
    return new QueryKeys(query).page(shape, from);
  }

  @Override
  public boolean hasKey() {
    return audit.hasKeys();
  }

  @Override
  public List<Difference> differences(List<Event> chunk) {
    return chunk.stream()
        .flatMap(
            event ->
                Stream.ofNullable(audit.effectOf(event)).map(needs -> new Difference(event, needs)))
        .toList();
  }

  @Override
  public Checksum checksum() {
    return audit.checksum();
  }

  @Override
  public Checksum checksumOf(List<Tuple> rows) {
    return rows.stream().map(audit::checksumOf).reduce(Checksum.EMPTY, Checksum::plus);
  }
}
