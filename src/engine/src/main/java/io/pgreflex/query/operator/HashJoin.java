package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.RowId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The base of all joins: both sides are indexed, and a change on one side looks up the other. */
abstract class HashJoin extends Operator {
  // The key of a row with a null in its join key, which matches nothing and is never indexed.
  private static final RowId NO_KEY = new RowId(0, 1);

  final JoinCondition condition;
  private final JoinIndex lefts;
  private final JoinIndex rights;

  private interface Keyed {
    void accept(OperatorRow row, RowId key, int sign);
  }

  HashJoin(JoinCondition condition, ValueStorage values) {
    this.condition = condition;
    lefts = new JoinIndex(condition.left().input(), values);
    rights = new JoinIndex(condition.right().input(), values);
    condition.left().input().sendTo(keyed(condition.left(), this::acceptLeft));
    condition.right().input().sendTo(keyed(condition.right(), this::acceptRight));
  }

  /** Emits all the output rows of a left row that enters or leaves. */
  abstract void leftChanged(OperatorRow left, RowId key, int sign, RowReceiver receiver);

  /** Called when a right row enters or leaves that forms this pair with this left row. */
  abstract void matchChanged(OperatorRow left, OperatorRow pair, RowId key, int sign);

  @Override
  public final void replay(RowReceiver receiver) {
    Keyed each = (row, key, sign) -> leftChanged(row, key, sign, receiver);
    condition.left().input().replay(keyed(condition.left(), each));
  }

  /** Emits the pairs of a left row, and returns whether it has any. */
  final boolean pairs(OperatorRow left, RowId key, int sign, RowReceiver receiver) {
    return rights.forEach(
        key,
        right -> {
          OperatorRow pair = left.joinedTo(right);
          boolean matches = holds(pair, sign, condition.failures());
          if (matches) {
            receiver.accept(pair, sign);
          }
          return matches;
        });
  }

  /** Whether a left row has any pair other than {@code besides}. No failure is reported. */
  final boolean hasPair(OperatorRow left, RowId key, @Nullable OperatorRow besides) {
    return rights.anyMatch(
        key,
        right -> {
          OperatorRow pair = left.joinedTo(right);
          return (besides == null || !pair.id().equals(besides.id()))
              && holds(pair, 1, (r, s, e) -> {});
        });
  }

  private void acceptLeft(OperatorRow left, RowId key, int sign) {
    index(lefts, left, key, sign);
    leftChanged(left, key, sign, next());
  }

  private void acceptRight(OperatorRow right, RowId key, int sign) {
    index(rights, right, key, sign);
    lefts.forEach(
        key,
        left -> {
          OperatorRow pair = left.joinedTo(right);
          boolean matches = holds(pair, sign, condition.failures());
          if (matches) {
            matchChanged(left, pair, key, sign);
          }
          return matches;
        });
  }

  private boolean holds(OperatorRow pair, int sign, RowFailures failures) {
    try {
      return condition.predicate().holds(pair.slots());
    } catch (RuntimeException e) {
      failures.report(pair, sign, RowError.of(e));
      return false;
    }
  }

  private static void index(JoinIndex index, OperatorRow row, RowId key, int sign) {
    if (!key.equals(NO_KEY) && sign > 0) {
      index.add(key, row);
    } else if (!key.equals(NO_KEY)) {
      index.remove(key, row);
    }
  }

  private RowReceiver keyed(JoinCondition.Side side, Keyed then) {
    return (row, sign) -> {
      RowId key;
      try {
        key = keyOf(row, side.key());
      } catch (RuntimeException e) {
        side.failures().report(row, sign, RowError.of(e));
        return;
      }
      then.accept(row, key, sign);
    };
  }

  // A hash is enough, since the condition compares the keys of each pair that it finds.
  private RowId keyOf(OperatorRow row, List<Expression> parts) {
    RowIdHasher key = condition.hasher().start();
    for (int i = 0; i < parts.size(); i++) {
      Object part = parts.get(i).eval(row.slots());
      if (part == null) {
        return NO_KEY;
      }
      key.add(part);
    }
    return new RowId(key.hash(), 0);
  }
}
