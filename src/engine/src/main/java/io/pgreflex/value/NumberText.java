package io.pgreflex.value;

import java.math.BigDecimal;
import java.util.Locale;

/** Numbers as PostgreSQL writes them. */
final class NumberText {
  // More digits than numeric holds. A json number may have any exponent, and then keeps it.
  private static final int MAX_PLAIN_SCALE = 131_072;
  private static final int MIN_PLAIN_EXPONENT = -4;
  private static final int MAX_PLAIN_EXPONENT = 14;

  private NumberText() {}

  /** Whether the text is NaN or an infinity, which neither BigDecimal nor JSON has. */
  static boolean isSpecial(String text) {
    return text.equals("NaN") || text.endsWith("Infinity");
  }

  static String format(BigDecimal number) {
    return Math.abs(number.scale()) > MAX_PLAIN_SCALE ? number.toString() : number.toPlainString();
  }

  static String format(double number) {
    if (!Double.isFinite(number)) {
      return Double.toString(number);
    }
    if (number == 0) {
      return Double.compare(number, 0.0) < 0 ? "-0" : "0";
    }
    BigDecimal digits = BigDecimal.valueOf(number).stripTrailingZeros();
    int exponent = digits.precision() - digits.scale() - 1;
    if (exponent >= MIN_PLAIN_EXPONENT && exponent <= MAX_PLAIN_EXPONENT) {
      return digits.toPlainString();
    }
    return digits.scaleByPowerOfTen(-exponent).toPlainString()
        + String.format(Locale.ROOT, "e%+03d", exponent);
  }
}
