package io.pgreflex.query;

import io.pgreflex.fault.BadSetting;
import java.util.List;
import java.util.function.UnaryOperator;

/** A relationship that the config declares: rows are related where these columns are equal. */
public record DeclaredJoin(String id, List<Key> keys) {
  /** A table, named as in a query, and one of its columns. */
  public record Key(String label, String property) {}

  public DeclaredJoin {
    if (keys.size() < 2) {
      throw new BadSetting("A join needs two keys, each with a label and a property.", "keys");
    }
  }

  DeclaredJoin withLabels(UnaryOperator<String> relabel) {
    return new DeclaredJoin(
        id, keys.stream().map(key -> new Key(relabel.apply(key.label), key.property)).toList());
  }
}
