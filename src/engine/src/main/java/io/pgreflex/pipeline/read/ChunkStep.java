package io.pgreflex.pipeline.read;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.pipeline.read.ReadProgress.Phase;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The next chunk of a {@link TableRead}: what to ask the source, and what its answer amounts to.
 */
interface ChunkStep {
  /** Takes the changes that a chunk amounts to. */
  interface Output {
    void add(Operation operation, @Nullable Tuple before, @Nullable Tuple after);
  }

  void fetch(TableReader reader, TableReader.Request request, Consumer<TableChunk> parts);

  /** Called at the chunk's place in the stream. It also advances the read. */
  void complete(TableRead read, TableChunk chunk, List<Event> unseen, Output out);

  static ChunkStep next(TableRead read, int limit, HeldKeys held, boolean splits) {
    if (!read.isOrdered()) {
      return new Whole();
    } else if (!read.holes.isEmpty() && (read.phase() == Phase.HOLES || read.holesAreNext)) {
      // These are the rows with large values.
      return new Holes(read.holes.keySet().stream().limit(Math.min(limit, 100)).toList());
    }
    if (read.phase() == Phase.CATCHING_UP) {
      return new Deletes(held, new HeldKeys.Page(List.of(), null));
    } else if (read.phase() == Phase.DELETES) {
      HeldKeys.Page page = held.page(read.table, read.held());
      if (!page.keys().isEmpty() || page.next() != null) {
        return new Deletes(held, page);
      }
      read.skip(Phase.DELETES, Phase.ROWS);
    }
    return Range.of(read.askRange(), limit, splits);
  }

  /** Looks up keys that the follower holds, and deletes those that the source does not have. */
  record Deletes(HeldKeys held, HeldKeys.Page page) implements ChunkStep {
    @Override
    public void fetch(TableReader reader, TableReader.Request request, Consumer<TableChunk> parts) {
      parts.accept(reader.findKeys(request, page.keys()));
    }

    @Override
    public void complete(TableRead read, TableChunk chunk, List<Event> unseen, Output out) {
      Set<List<String>> present = new ChunkPatch(chunk, unseen).rows().keySet();
      Set<List<String>> asked = new HashSet<>(page.keys());
      List<List<String>> gone = page.keys().stream().filter(key -> !present.contains(key)).toList();
      List<List<String>> others = present.stream().filter(key -> !asked.contains(key)).toList();
      (gone.isEmpty() || others.isEmpty() ? gone : held.unlike(read.table, gone, others))
          .forEach(key -> out.add(Operation.DELETE, chunk.table().rowOf(key), null));
      boolean goesOn = read.phase() == Phase.CATCHING_UP || page.next() != null;
      read.advance(
          goesOn ? Phase.DELETES : Phase.ROWS,
          page.next(),
          read.unreadRange(),
          chunk.position(),
          0);
    }
  }

  /**
   * Reads the next rows in the order of their keys.
   *
   * @param foreseen gets the rest of the range before the rows are read; null if nobody needs that
   */
  record Range(KeyRange range, int limit, @Nullable AtomicReference<KeyRange> foreseen)
      implements ChunkStep {
    static Range of(KeyRange range, int limit, boolean splits) {
      return new Range(range, limit, splits ? new AtomicReference<>() : null);
    }

    @Override
    public void fetch(TableReader reader, TableReader.Request request, Consumer<TableChunk> parts) {
      parts.accept(
          reader.readRange(request, range, limit, foreseen == null ? null : foreseen::set));
    }

    @Override
    public void complete(TableRead read, TableChunk chunk, List<Event> unseen, Output out) {
      // Most chunks have no change to apply, and then no key needs to be looked at.
      ChunkPatch patch = unseen.isEmpty() ? null : new ChunkPatch(chunk, unseen);
      Set<List<String>> covered =
          new HashSet<>(patch == null || !read.withholds ? Set.of() : read.unread(patch.changed()));
      KeyRange rest = chunk.rest();
      read.advance(
          rest == null ? Phase.HOLES : Phase.ROWS,
          null,
          requireNonNullElse(rest, range),
          chunk.position(),
          chunk.rows().size());
      if (patch == null) {
        chunk.rows().forEach(row -> out.add(Operation.INSERT, null, row));
      } else {
        covered.removeAll(read.unread(covered));
        give(
            read,
            patch,
            key ->
                !patch.changed().contains(key)
                    || (read.withholds ? covered.contains(key) : !patch.isForeign(key)),
            out);
      }
    }
  }

  /** Reads the rows that were moved to a key which had been covered. */
  record Holes(List<List<String>> keys) implements ChunkStep {
    @Override
    public void fetch(TableReader reader, TableReader.Request request, Consumer<TableChunk> parts) {
      parts.accept(reader.readKeys(request, keys));
    }

    @Override
    public void complete(TableRead read, TableChunk chunk, List<Event> unseen, Output out) {
      ChunkPatch patch = new ChunkPatch(chunk, unseen);
      if (!chunk.isCutShort()) {
        keys.stream().filter(key -> !patch.rows().containsKey(key)).forEach(read.holes::remove);
      }
      give(read, patch, key -> false, out);
      read.advance(read.phase(), read.held(), read.unreadRange(), chunk.position(), 0);
    }
  }

  /** Reads a table that has no order. Its rows have no keys, so the changes simply follow them. */
  record Whole() implements ChunkStep {
    @Override
    public void fetch(TableReader reader, TableReader.Request request, Consumer<TableChunk> parts) {
      reader.readAll(request, parts);
    }

    @Override
    public void complete(TableRead read, TableChunk chunk, List<Event> unseen, Output out) {
      chunk.rows().forEach(row -> out.add(Operation.INSERT, null, row));
      if (read.withholds || read.clears) {
        unseen.forEach(event -> out.add(event.operation(), event.before(), event.after()));
      }
      read.advance(Phase.HOLES, null, KeyRange.ALL, chunk.position(), chunk.rows().size());
    }
  }

  /** Gives the rows that are wanted or that fill a hole. One that is not whole leaves a hole. */
  private static void give(
      TableRead read, ChunkPatch patch, Predicate<List<String>> wanted, Output out) {
    patch
        .rows()
        .forEach(
            (key, row) -> {
              if ((wanted.test(key) || read.holes.containsKey(key))
                  && (row.isAllSent() || !read.addHole(key, Position.ORIGIN))) {
                read.holes.remove(key);
                out.add(Operation.INSERT, null, row);
              }
            });
  }
}
