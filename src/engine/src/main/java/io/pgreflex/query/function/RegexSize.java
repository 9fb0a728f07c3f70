package io.pgreflex.query.function;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Estimates the size of a compiled regular expression, in which repetitions are expanded. */
final class RegexSize {
  private static final int STEP_BYTES = 200;
  private static final Pattern TOKEN =
      Pattern.compile("\\\\[xpP]\\{[^}]*+}|\\\\.|\\{(?:\\d{1,4},)?(\\d{1,4}),?}|.", Pattern.DOTALL);

  private RegexSize() {}

  static long bytes(String regex) {
    Deque<Double> outer = new ArrayDeque<>();
    double steps = 0;
    double last = 0;
    for (Matcher token = TOKEN.matcher(regex); token.find(); ) {
      if (token.group(1) != null) {
        steps += last * Integer.parseInt(token.group(1));
      } else if (token.group().equals("(")) {
        outer.push(steps);
        steps = 0;
      } else if (token.group().equals(")") && !outer.isEmpty()) {
        last = steps;
        steps += outer.pop();
      } else {
        last = 1;
        steps++;
      }
    }
    return (long) (STEP_BYTES * (steps + outer.stream().mapToDouble(each -> each).sum()));
  }
}
