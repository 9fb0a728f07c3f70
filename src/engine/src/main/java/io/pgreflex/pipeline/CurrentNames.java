package io.pgreflex.pipeline;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Shows a reaction its events under the ids that the config has now. Inside a pipeline, events keep
 * the names from before a rename, since stored keys and checkpoints depend on them.
 */
public final class CurrentNames {
  public static final CurrentNames UNCHANGED = new CurrentNames(Map.of(), Map.of(), Map.of());

  private final Map<String, String> sources;
  private final Map<String, String> queries;
  private final Map<String, String> keptTables;
  private final Map<Relation, Relation> shapes = new ConcurrentHashMap<>();

  /**
   * @param sources the present id by the stored name, of those that were renamed
   * @param queries the same
   * @param keptTables by a query's present id, the name that its kept table goes on having
   */
  public CurrentNames(
      Map<String, String> sources, Map<String, String> queries, Map<String, String> keptTables) {
    this.sources = sources;
    this.queries = queries;
    this.keptTables = keptTables;
  }

  /** The same events in the same order. */
  List<Event> of(List<Event> events) {
    UnaryOperator<Relation> shape =
        new LastAnswer<>(stored -> shapes.computeIfAbsent(stored, this::rename));
    UnaryOperator<Commit> commit = new LastAnswer<>(this::of);
    List<Event> renamed = new ArrayList<>(events.size());
    for (Event e : events) {
      renamed.add(
          new Event(
              commit.apply(e.commit()),
              e.ordinal(),
              shape.apply(e.relation()),
              e.operation(),
              e.before(),
              e.after(),
              e.identity()));
    }
    return renamed;
  }

  /**
   * @param shape a source's table, or the result of a query that was compiled under its present id
   */
  public Relation of(Relation shape) {
    return shape.isQuery() ? named(shape, shape.feed()) : rename(shape);
  }

  /** The sink, with its events renamed on the way in. */
  public Sink around(Sink sink) {
    return sources.isEmpty() && queries.isEmpty() ? sink : new RenamingSink(sink, this);
  }

  private Commit of(Commit stored) {
    return stored.renamed(sources.getOrDefault(stored.source(), stored.source()));
  }

  private Relation rename(Relation stored) {
    Map<String, String> ids = stored.isQuery() ? queries : sources;
    return named(stored, ids.getOrDefault(stored.feed(), stored.feed()));
  }

  private Relation named(Relation stored, String feed) {
    boolean namedAfterFeed = !stored.isTable() && stored.name().equals(stored.feed());
    return stored.renamed(
        feed, namedAfterFeed ? keptTables.getOrDefault(feed, feed) : stored.name());
  }

  /** Neighbouring events mostly share their commit and their shape. */
  private static final class LastAnswer<T> implements UnaryOperator<T> {
    private final UnaryOperator<T> function;
    private @Nullable T question;
    private @Nullable T answer;

    LastAnswer(UnaryOperator<T> function) {
      this.function = function;
    }

    @Override
    public T apply(T next) {
      if (answer == null || !next.equals(question)) {
        question = next;
        answer = function.apply(next);
      }
      return answer;
    }
  }
}
