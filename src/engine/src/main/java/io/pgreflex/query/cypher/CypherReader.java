package io.pgreflex.query.cypher;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;

/** Parses a query, and turns syntax errors into messages for the user. */
public final class CypherReader {
  private static final int MAX_LENGTH = 65_536;
  private static final int MAX_BRACKETS = 50;
  private static final Set<String> UNSUPPORTED =
      Set.of("CALL", "UNION", "FOREACH", "LOAD", "USE", "LET", "FILTER", "NEXT", "YIELD", "GROUP");
  private static final Set<String> WRITES =
      Set.of("CREATE", "MERGE", "SET", "DELETE", "DETACH", "REMOVE", "INSERT");

  private CypherReader() {}

  /** Throws a {@link QueryError} for the first mistake. */
  public static List<Clause> parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new TextRange(1, 1, "")
          .error("A query may have at most " + MAX_LENGTH + " characters.");
    }
    CommonTokenStream tokens = new CommonTokenStream(new CypherLexer(CharStreams.fromString(text)));
    tokens.fill();
    limitBrackets(tokens.getTokens());
    CypherParser parser =
        new CypherParser(tokens) {
          @Override
          public void enterRecursionRule(ParserRuleContext rule, int state, int index, int level) {
            ExprBuilder.limitDepth(rule.depth(), placeOf(getCurrentToken()));
            super.enterRecursionRule(rule, state, index, level);
          }
        };
    parser.removeErrorListeners();
    parser.addErrorListener(new SyntaxErrors());
    return ClauseBuilder.of(parser.query());
  }

  // The parser looks ahead through brackets by recursion, before it enters any rule.
  private static void limitBrackets(List<Token> tokens) {
    int open = 0;
    for (Token token : tokens) {
      // After a dot, a keyword is the name of a column.
      boolean name =
          token.getTokenIndex() > 0 && tokens.get(token.getTokenIndex() - 1).getText().equals(".");
      open +=
          switch (name ? "" : token.getText().toLowerCase(Locale.ROOT)) {
            case "(", "[", "{", "case" -> 1;
            case ")", "]", "}", "end" -> -1;
            default -> 0;
          };
      if (open > MAX_BRACKETS) {
        throw placeOf(token)
            .error("Brackets and CASE may be nested " + MAX_BRACKETS + " deep at most.");
      }
    }
  }

  private static TextRange placeOf(Token token) {
    return new TextRange(token.getLine(), token.getCharPositionInLine() + 1, token.getText());
  }

  private static final class SyntaxErrors extends BaseErrorListener {
    @Override
    public void syntaxError(
        Recognizer<?, ?> parser,
        Object symbol,
        int line,
        int column,
        String message,
        RecognitionException cause) {
      Token token = (Token) symbol;
      throw placeOf(token).error(describe(token));
    }

    private static String describe(Token token) {
      String word = token.getText().toUpperCase(Locale.ROOT);
      if (token.getType() == Token.EOF) {
        return "The query ends too early. Close what is open, and end it with RETURN and its items.";
      } else if (WRITES.contains(word)) {
        return word + " is not supported, as a query only reads. Write from a reaction.";
      } else if (UNSUPPORTED.contains(word)) {
        return word + " is not supported. Use MATCH, OPTIONAL MATCH, UNWIND, WITH and RETURN.";
      }
      return switch (word) {
        case "SELECT" -> "Queries are in Cypher, such as: MATCH (o:orders) RETURN o.id";
        case "$" -> "Parameters are not supported. Write the value, or a variable of the config.";
        case "'", "\"", "`" -> "This quote is never closed.";
        default -> "\"" + token.getText() + "\" is not expected here.";
      };
    }
  }
}
