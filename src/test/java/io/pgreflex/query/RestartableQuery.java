package io.pgreflex.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Commit;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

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
    query.differenceFrom(null, output);
    return output;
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
