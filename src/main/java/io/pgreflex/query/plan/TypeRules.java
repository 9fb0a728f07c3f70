package io.pgreflex.query.plan;

import java.util.Set;
import java.util.TreeSet;
import io.pgreflex.query.plan.Provenance.Typed;
import io.pgreflex.value.Type;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a plan follows the types of its columns, and notes where that makes a difference.
 * Two plans of one text give the same result if they have noted the same.
 */
public final class TypeRules {
  private final boolean followed;
  private final Set<String> types = new TreeSet<>();
  private boolean specialValues;
  private boolean readsColumn;

  TypeRules(boolean followed) {
    this.followed = followed;
  }

  /** Whether the two agree on every row that holds no NaN and no infinity. */
  public boolean agreesOnOrdinaryValues(TypeRules other) {
    return types.equals(other.types);
  }

  public boolean agreesWith(TypeRules other) {
    return agreesOnOrdinaryValues(other) && specialValues == other.specialValues;
  }

  /** A query that reads no column is plain openCypher. */
  boolean apply() {
    return followed && readsColumn;
  }

  @Nullable Provenance ofColumn(String column, Type type) {
    readsColumn = true;
    return followed ? Provenance.of(column, type) : null;
  }

  void relyOn(Typed typed) {
    types.add(typed + " " + typed.ordering().family());
  }

  void relyOnSpecialValues() {
    specialValues = true;
  }
}
