package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.SourceSnapshot;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The snapshots of a merge's members, in the order of their readers. */
record MergedSnapshot(Position position, List<ReadAhead> readers, List<SourceSnapshot> parts)
    implements SourceSnapshot {
  @Override
  public List<Relation> tables() {
    return IntStream.range(0, parts.size())
        .boxed()
        .flatMap(i -> parts.get(i).tables().stream().map(readers.get(i)::rename))
        .toList();
  }

  @Override
  public void read(Relation table, Consumer<Tuple> rows) {
    for (int i = 0; i < parts.size(); i++) {
      for (Relation own : parts.get(i).tables()) {
        if (readers.get(i).rename(own).equals(table)) {
          parts.get(i).read(own, rows);
        }
      }
    }
  }

  @Override
  public void close() {
    parts.forEach(SourceSnapshot::close);
  }
}
