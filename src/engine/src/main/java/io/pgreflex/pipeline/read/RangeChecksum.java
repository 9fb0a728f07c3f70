package io.pgreflex.pipeline.read;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Checksum;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.TableReader;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A chunk that holds only the checksum of its rows. The results are known once it is complete. */
public final class RangeChecksum implements ChunkStep {
  private final @Nullable List<String> after;
  private final int limit;
  private final String hash;
  private volatile long nanos;
  private @Nullable TableChunk answer;
  private boolean outdated;

  /** See {@link TableReader#checksum}. */
  public RangeChecksum(@Nullable List<String> after, int limit, String hash) {
    this.after = after;
    this.limit = limit;
    this.hash = hash;
  }

  public int limit() {
    return limit;
  }

  /** How long the source took. */
  public long nanos() {
    return nanos;
  }

  /** The keys that it covers. The table's last range has no end. */
  public KeyRange range() {
    KeyRange rest = requireNonNull(answer).rest();
    return new KeyRange(after, rest == null ? null : rest.after());
  }

  public Checksum checksum() {
    Tuple row = requireNonNull(answer).rows().get(0);
    return Checksum.parse(requireNonNull(row.text(0)), requireNonNull(row.text(1)));
  }

  /** Whether a change in its range lies between its snapshot and its place in the stream. */
  public boolean isOutdated() {
    return outdated;
  }

  @Override
  public void fetch(TableReader reader, TableReader.Request request, Consumer<TableChunk> parts) {
    long start = System.nanoTime();
    TableChunk chunk = reader.checksum(request, after, limit, hash);
    nanos = System.nanoTime() - start;
    parts.accept(chunk);
  }

  @Override
  public void complete(TableRead read, TableChunk chunk, List<Event> unseen, Output out) {
    answer = chunk;
    Set<List<String>> keys = new HashSet<>();
    for (Event event : unseen) {
      if (ChangeFilter.hasKeys(read, event)) {
        keys.add(ChangeFilter.oldKey(event));
        keys.add(ChangeFilter.newKey(event));
      } else {
        outdated = true;
      }
    }
    outdated |= !read.within(range(), keys).isEmpty();
  }
}
