package io.pgreflex.source.postgres.continuity;

import io.pgreflex.pipeline.TableChange.Effect;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.continuity.SavedTable.Awaited;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Gathers how one table differs from what was saved of it. */
final class TableDrift {
  final Set<Effect> effects = EnumSet.noneOf(Effect.class);
  final Set<String> columns = new TreeSet<>();

  /** The numbers of the columns that the table has gained. */
  final List<Integer> added = new ArrayList<>();

  /** Whether a column's place in an earlier event no longer tells which one it is. */
  boolean reordered;

  @Nullable Awaited awaited;

  private final List<String> findings = new ArrayList<>();

  /** {@code what} follows the table's name in a sentence. */
  void found(String what, Effect... its) {
    findings.add(what);
    effects.addAll(List.of(its));
  }

  boolean isEmpty() {
    return findings.isEmpty();
  }

  String cause(TableName table) {
    return "The table " + table + " " + String.join(", and ", findings) + ".";
  }
}
