package io.pgreflex.api;

import java.time.Instant;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * The changes that one commit made, in order. There is at least one.
 *
 * <p>A transaction may be larger than memory, so it can be iterated <b>once</b>, and only while its
 * handler's call lasts. {@code stream().toList()} keeps the changes of one that is known to be
 * small. If the rest of a large one cannot be read, its iterator throws; it never ends early.
 */
public interface Transaction extends Iterable<Change> {
  /** The id of the source that it committed in. */
  String source();

  Instant commitTime();

  /** The changes, in place of iterating them. */
  default Stream<Change> stream() {
    return StreamSupport.stream(spliterator(), false);
  }
}
