package io.pgreflex.pipeline;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that every kind of reaction takes. Null means the default.
 *
 * @param backfill whether a new reaction receives the rows that already exist
 * @param errorHandler the id of the reaction that is told of this one's dead letters
 * @param ignoreOwnWrites whether it is spared the changes that it makes to the tables that it
 *     follows
 * @param allowLoops whether it may trigger itself any number of times in a row
 */
public record ReactionOptions(
    String id,
    List<String> queries,
    List<String> sources,
    @Nullable Integer concurrency,
    @Nullable Integer retryAttempts,
    @Nullable Boolean backfill,
    @Nullable Integer backlogLimitMb,
    @Nullable String errorHandler,
    @Nullable Boolean ignoreOwnWrites,
    @Nullable Boolean allowLoops) {
  private static final int MAX_CONCURRENCY = 256;
  private static final int MAX_RETRIES = 100;

  public ReactionOptions {
    BadSetting.requireBetween(concurrency, 1, MAX_CONCURRENCY, "concurrency");
    BadSetting.requireBetween(retryAttempts, 0, MAX_RETRIES, "retryAttempts");
    BadSetting.requireBetween(backlogLimitMb, 0, Integer.MAX_VALUE, "backlogLimitMb");
  }

  /** With the default for every other key. */
  public static ReactionOptions of(String id, List<String> queries, List<String> sources) {
    return new ReactionOptions(id, queries, sources, null, null, null, null, null, null, null);
  }

  /** The ids of all that it follows. */
  public List<String> feeds() {
    return Stream.concat(queries.stream(), sources.stream()).toList();
  }

  public int sinks() {
    return requireNonNullElse(concurrency, 1);
  }

  public boolean ignoresOwnWrites() {
    return Boolean.TRUE.equals(ignoreOwnWrites);
  }

  public boolean allowsLoops() {
    return Boolean.TRUE.equals(allowLoops);
  }

  public int retries() {
    return requireNonNullElse(retryAttempts, 3);
  }

  public long backlogLimitBytes() {
    return requireNonNullElse(backlogLimitMb, 1024) * 1024L * 1024;
  }
}
