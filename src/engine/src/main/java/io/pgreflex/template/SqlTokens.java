package io.pgreflex.template;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The part of PostgreSQL's lexer that is needed to recognise quotes and comments. */
final class SqlTokens {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\d");
  private static final Pattern OPEN_QUOTE = Pattern.compile("[eE]?'|\"|\\$[\\p{L}\\w]*+\\$");
  // A doubled quote is read as two quoted tokens in a row, which has the same effect.
  private static final Pattern QUOTED =
      Pattern.compile(
          "[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'[^']*+'|\"[^\"]*+\"|(\\$[\\p{L}\\w]*+\\$).*?\\1",
          Pattern.DOTALL);
  private static final Pattern OTHER = Pattern.compile("--.*+|[\\p{L}_][\\p{L}\\w$]*+|(?s:.)");

  private SqlTokens() {}

  /** Where the token that starts at {@code from} ends. */
  static int end(String sql, int from) {
    if (sql.startsWith("/*", from)) {
      return endOfComment(sql, from);
    }
    if (at(PLACEHOLDER, sql, from).lookingAt()) {
      throw new TemplateException("Parameters are numbered for you. Write {{param after.x}}.");
    }
    Matcher token = at(at(OPEN_QUOTE, sql, from).lookingAt() ? QUOTED : OTHER, sql, from);
    if (!token.lookingAt()) {
      throw new TemplateException("This quote is never closed.");
    }
    return token.end();
  }

  static boolean isComment(String sql, int from) {
    return sql.startsWith("--", from) || sql.startsWith("/*", from);
  }

  private static int endOfComment(String sql, int from) {
    int depth = 0;
    for (int at = from; at < sql.length(); at++) {
      if (sql.startsWith("/*", at) || sql.startsWith("*/", at)) {
        depth += sql.charAt(at++) == '/' ? 1 : -1;
        if (depth == 0) {
          return at + 1;
        }
      }
    }
    throw new TemplateException("This comment is never closed.");
  }

  private static Matcher at(Pattern pattern, String sql, int from) {
    return pattern.matcher(sql).region(from, sql.length());
  }
}
