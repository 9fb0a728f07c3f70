package io.pgreflex.pipeline;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.List;
import java.util.function.Consumer;

/** The rows of a source's tables at one position. It is used by one thread. */
public interface SourceSnapshot extends AutoCloseable {
  /** The snapshot holds exactly the transactions before this position. */
  Position position();

  /** The tables, in the shape that their rows have here. */
  List<Relation> tables();

  /** Passes on each row of one of {@link #tables}, in constant memory, at the consumer's pace. */
  void read(Relation table, Consumer<Tuple> rows);

  @Override
  void close();
}
