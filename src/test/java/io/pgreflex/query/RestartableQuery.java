package io.pgreflex.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A query with its stored chunks, which can be restarted from them. */
final class RestartableQuery implements SavedChunks, AutoCloseable {
  private final NavigableMap<Long, byte[]> chunks = new TreeMap<>();
  private final Integer memoryLimitMb;
  private Query query;
  private Query standby;

  /** How many chunks its restarts have read. */
  int chunksRead;

  RestartableQuery(Query query) {
    this(query, null);
  }

  RestartableQuery(Query query, Integer memoryLimitMb) {
    this.query = query;
    this.memoryLimitMb = memoryLimitMb;
  }

  static QuerySettings settings(String text, DeclaredJoin... joins) {
    return new QuerySettings(
        "q", text, null, List.of(new SourceRef("shop")), List.of(joins), null, null);
  }

  Query query() {
    return query;
  }

  ResultRecorder commit(Commit commit) {
    ResultRecorder output = new ResultRecorder();
    query.commit(commit, output);
    return output;
  }

  ResultRecorder result() {
    ResultRecorder output = new ResultRecorder();
    query.emitAll(output);
    return output;
  }

  /** Its result, as its followers would hold it. */
  FormerResult former() {
    return new FormerResult() {
      @Override
      public Relation shape() {
        return query.result();
      }

      @Override
      public void forEach(BiConsumer<UUID, Tuple> rows) {
        var unused = query.scan(any -> true, rows);
      }
    };
  }

  StateDelta save() {
    StateDelta saved = query.persistence().save();
    long number = saved.firstNumber();
    for (byte[] chunk : saved.chunks()) {
      assertThat(chunks.put(number++, chunk)).isNull();
    }
    chunks.headMap(saved.keepFrom()).clear();
    return saved;
  }

  long storedBytes() {
    return chunks.values().stream().mapToLong(chunk -> chunk.length).sum();
  }

  /** Gives a restored query the state of an empty one. */
  static Query empty(Query restored) {
    restored.persistence().load(new RestartableQuery(restored));
    return restored;
  }

  void put(long number, byte[] chunk) {
    chunks.put(number, chunk);
  }

  void restart() {
    save();
    query.close();
    query = load();
  }

  /** The action gets the folder of its cache, while it and its standby are stopped. */
  void restart(Consumer<Path> meanwhile) {
    save();
    query.close();
    Optional.ofNullable(standby).ifPresent(Query::close);
    standby = null;
    meanwhile.accept(query.storage().folder());
    query = load();
  }

  /** Loses what it has not saved, and leaves no last checkpoint. */
  void crash() {
    query.persistence().abandon();
    query.close();
    query = load();
  }

  /** Saves, and has a second instance follow. */
  void feedStandby() {
    save();
    if (standby != null && !standby.persistence().follow(this)) {
      standby.close();
      standby = null;
    }
    standby = standby == null ? load() : standby;
  }

  void failOver() {
    feedStandby();
    query.close();
    query = standby;
    standby = null;
  }

  @Override
  public Optional<ByteBuffer> head(long number, int bytes) {
    return Optional.ofNullable(chunks.get(number)).map(ByteBuffer::wrap);
  }

  @Override
  public void forEachAfter(long number, BiConsumer<Long, ByteBuffer> action) {
    chunks
        .tailMap(number, false)
        .forEach(
            (each, chunk) -> {
              chunksRead++;
              action.accept(each, ByteBuffer.wrap(chunk));
            });
  }

  @Override
  public void close() {
    for (Query each : Stream.of(query, standby).filter(Objects::nonNull).toList()) {
      each.persistence().abandon();
      each.close();
    }
  }

  Query load() {
    Query loaded = Query.restore("q", query.definition(), memoryLimitMb);
    loaded.persistence().load(this);
    return loaded;
  }
}
