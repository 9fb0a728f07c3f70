package io.pgreflex.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Replays what a follower of {@code things} was given, and checks each step of each key. */
final class KeyHistories {
  /**
   * One event.
   *
   * @param oldKey null for an insert
   * @param key null for a delete
   * @param size the length of the large value; null if it was not sent
   */
  record Step(
      @Nullable String oldKey,
      @Nullable String key,
      long version,
      long previous,
      @Nullable Integer size) {}

  private record Row(long version, int size) {}

  private final Set<Long> ended;
  private final Map<String, Row> rows = new HashMap<>();
  private final Set<Long> seen = new HashSet<>();

  /** {@code ended} has the versions that were deleted, or that left their key. */
  KeyHistories(Set<Long> ended) {
    this.ended = ended;
  }

  void apply(Step step) {
    Row old = step.oldKey == null ? null : rows.remove(step.oldKey);
    if (step.oldKey != null) {
      assertThat(old).as("the row that %s changes", step).isNotNull();
    }
    if (step.key == null) {
      assertThat(ended.contains(old.version))
          .as("%s follows the last change of %s", step, old)
          .isTrue();
      return;
    }
    if (old == null) {
      assertThat(step.size).as("the large value of %s", step).isNotNull();
    } else {
      assertThat(step.previous).as("the version before %s", step).isEqualTo(old.version);
    }
    assertThat(seen.add(step.version)).as("%s comes once", step).isTrue();
    Row row = new Row(step.version, step.size != null ? step.size : old.size);
    assertThat(rows.put(step.key, row)).as("an earlier row with the key of %s", step).isNull();
  }

  /** Each as "key|version|size". */
  List<String> rows() {
    return rows.entrySet().stream()
        .map(row -> row.getKey() + "|" + row.getValue().version + "|" + row.getValue().size)
        .toList();
  }
}
