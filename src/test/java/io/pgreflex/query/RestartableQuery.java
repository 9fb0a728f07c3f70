package io.pgreflex.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;

/** A query with its stored chunks, which can be restarted from them. */
final class RestartableQuery {
  private final NavigableMap<Long, byte[]> chunks = new TreeMap<>();
  private Query query;

  RestartableQuery(Query query) {
    this.query = query;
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

      /** So large that it is compared in several parts. */
      @Override
      public long bytes() {
        return Runtime.getRuntime().maxMemory() / 4;
      }

      @Override
      public void forEach(BiConsumer<UUID, Tuple> rows) {
        var unused = query.scan(any -> true, rows);
      }
    };
  }

  StateDelta save() {
    StateDelta saved = query.save();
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

  void restart() {
    save();
    query = Query.restore("q", query.definition(), null);
    chunks.forEach((number, chunk) -> query.load(number, ByteBuffer.wrap(chunk)));
    query.loaded();
  }
}
