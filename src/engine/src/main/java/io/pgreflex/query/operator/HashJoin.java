package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What all joins share: both sides are indexed, and a change of one looks up the other. */
abstract class HashJoin extends Operator {
  // Of a row with a null in its key, which matches nothing and so is never indexed.
  private static final RowId NO_KEY = new RowId(0, 1);

  final JoinCondition pairing;
  private final JoinIndex lefts;
  private final JoinIndex rights;

  private interface Keyed {
    void accept(OperatorRow row, RowId key, int sign);
  }

  HashJoin(JoinCondition pairing, QueryMemory memory) {
    this.pairing = pairing;
    lefts = new JoinIndex(pairing.left().input(), memory);
    rights = new JoinIndex(pairing.right().input(), memory);
    pairing.left().input().sendTo(keyed(pairing.left(), this::acceptLeft));
    pairing.right().input().sendTo(keyed(pairing.right(), this::acceptRight));
  }

  /** Passes on all that a left row contributes. */
  abstract void leftChanged(OperatorRow left, RowId key, int sign, RowReceiver receiver);

  /** A right row came or went that makes this pair with this left row. */
  abstract void matchChanged(OperatorRow left, OperatorRow pair, RowId key, int sign);

  @Override
  public final void replay(RowReceiver receiver) {
    Keyed each = (row, key, sign) -> leftChanged(row, key, sign, receiver);
    pairing.left().input().replay(keyed(pairing.left(), each));
  }

  /** Passes on the pairs of a left row, and says whether it has any. */
  final boolean pairs(OperatorRow left, RowId key, int sign, RowReceiver receiver) {
    return rights.forEach(
        key,
        right -> {
          OperatorRow pair = left.joinedTo(right);
          boolean matches = holds(pair, sign, pairing.failures());
          if (matches) {
            receiver.accept(pair, sign);
          }
          return matches;
        });
  }

  /** Whether a left row has any pair but this one. It reports no failure. */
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
          boolean matches = holds(pair, sign, pairing.failures());
          if (matches) {
            matchChanged(left, pair, key, sign);
          }
          return matches;
        });
  }

  private boolean holds(OperatorRow pair, int sign, RowFailures failures) {
    try {
      return pairing.condition().holds(pair.slots());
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
    RowIdHasher key = pairing.fingerprint().start();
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
