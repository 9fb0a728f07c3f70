package io.pgreflex.query.cypher;

import static java.util.stream.Collectors.joining;

import io.pgreflex.query.cypher.CypherParser.NameContext;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.jspecify.annotations.Nullable;

/** Reads names and literals. */
final class TokenReader {
  private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)", Pattern.DOTALL);

  private TokenReader() {}

  static TextRange place(ParserRuleContext rule) {
    Token first = rule.getStart();
    Interval range = Interval.of(first.getStartIndex(), rule.getStop().getStopIndex());
    String text = first.getInputStream().getText(range).replaceAll("\\s*\\R\\s*", " ");
    return new TextRange(first.getLine(), first.getCharPositionInLine() + 1, text);
  }

  static String name(ParserRuleContext rule) {
    String text = rule.getText();
    return text.startsWith("`") ? text.substring(1, text.length() - 1).replace("``", "`") : text;
  }

  static String dotted(List<NameContext> names) {
    return names.stream().map(TokenReader::name).collect(joining("."));
  }

  /** A number with a point is exact, as in SQL. One with an exponent is a float. */
  static @Nullable Object literal(Token token, TextRange at) {
    String text = token.getText();
    return switch (token.getType()) {
      case CypherLexer.INTEGER -> integer(text, at);
      case CypherLexer.DECIMAL -> new BigDecimal(text);
      case CypherLexer.FLOAT -> finite(Double.parseDouble(text), at);
      case CypherLexer.STRING -> unescape(text.substring(1, text.length() - 1), at);
      case CypherLexer.NULL -> null;
      default -> token.getType() == CypherLexer.TRUE;
    };
  }

  static Long integer(String signed, TextRange at) {
    String text = signed.toLowerCase(Locale.ROOT);
    int radix = text.contains("x") ? 16 : text.contains("o") ? 8 : 10;
    try {
      return Long.valueOf(text.replaceFirst("0[xo]", ""), radix);
    } catch (NumberFormatException e) {
      throw at.error("This integer does not fit in 64 bits. Add .0 to make it a decimal.");
    }
  }

  private static Double finite(double number, TextRange at) {
    if (Double.isInfinite(number)) {
      throw at.error("This number is too large for a float.");
    }
    return number;
  }

  private static String unescape(String text, TextRange at) {
    return ESCAPE.matcher(text).replaceAll(m -> Matcher.quoteReplacement(escaped(m.group(1), at)));
  }

  private static String escaped(String code, TextRange at) {
    if (code.length() > 1 && code.startsWith("u")) {
      return String.valueOf((char) Integer.parseInt(code.substring(1), 16));
    }
    int known = "btnfr'\"`\\".indexOf(code);
    if (known < 0) {
      throw at.error("\\" + code + " is not an escape. Write \\\\ for a backslash.");
    }
    return String.valueOf("\b\t\n\f\r'\"`\\".charAt(known));
  }
}
