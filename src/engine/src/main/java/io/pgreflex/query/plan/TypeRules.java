package io.pgreflex.query.plan;

import io.pgreflex.fault.Fault;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.plan.ColumnLineage.Typed;
import io.pgreflex.query.state.TransientMemory;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a plan follows the types of its columns, and records where it relies on them. Two
 * plans of one text give the same result if they have recorded the same.
 */
public final class TypeRules {
  private final boolean followed;
  private final List<Typed> types = new ArrayList<>();
  private boolean specialValues;
  private boolean readsColumn;
  private boolean loading;

  TypeRules(boolean followed) {
    this.followed = followed;
  }

  /** Whether the two plans agree on every row that holds no NaN and no infinity. */
  public boolean agreesOnOrdinaryValues(TypeRules other) {
    return pairwise(other, ColumnType::equals);
  }

  /** Whether the only difference from the older plan is that enums have gained labels. */
  public boolean addsLabelsTo(TypeRules older) {
    return specialValues == older.specialValues
        && !agreesWith(older)
        && pairwise(older, (now, old) -> now.withLabelsOf(old).equals(old));
  }

  public boolean agreesWith(TypeRules other) {
    return agreesOnOrdinaryValues(other) && specialValues == other.specialValues;
  }

  /**
   * Runs work during which an unknown enum label fails only its row. A saved row may hold a label
   * newer than the plan if its key was never needed. While rows are loaded one by one, an
   * intermediate result may need that key, and this must not stop the query.
   */
  public void whileLoading(Runnable work) {
    loading = true;
    try {
      work.run();
    } finally {
      loading = false;
    }
  }

  /** Whether the rules apply. A query that reads no column is plain openCypher. */
  boolean apply() {
    return followed && readsColumn;
  }

  @Nullable ColumnLineage ofColumn(String column, ColumnType type) {
    readsColumn = true;
    return followed ? ColumnLineage.of(column, type) : null;
  }

  /** Computes the key of a slot's value. */
  Expression key(Typed typed, Expression stored) {
    relyOn(typed);
    ColumnType portable = typed.type().portable();
    Function<String, Object> key = typed.ordering().key();
    return slots -> {
      String text = TextValue.text(portable, stored.eval(slots));
      if (text == null) {
        return null;
      }
      TransientMemory.require(4L * text.length() + HeapSize.toParse(portable, text));
      try {
        return key.apply(text);
      } catch (Fault e) {
        throw loading ? new RowError(e.problem()) : e;
      }
    };
  }

  /** Converts a real to the double precision that it equals. Other values stay as they are. */
  Expression widened(Term term) {
    return term.isReal() && term.lineage() instanceof Typed typed
        ? key(typed, term.stored())
        : term.value();
  }

  void relyOn(Typed typed) {
    types.add(typed);
  }

  void relyOnSpecialValues() {
    specialValues = true;
  }

  private boolean pairwise(TypeRules other, BiPredicate<ColumnType, ColumnType> test) {
    return types.size() == other.types.size()
        && IntStream.range(0, types.size())
            .allMatch(
                i ->
                    types.get(i).column().equals(other.types.get(i).column())
                        && test.test(types.get(i).type(), other.types.get(i).type()));
  }
}
