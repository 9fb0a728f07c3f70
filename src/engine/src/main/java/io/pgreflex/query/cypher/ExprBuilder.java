package io.pgreflex.query.cypher;

import static io.pgreflex.query.cypher.TokenReader.name;
import static io.pgreflex.query.cypher.TokenReader.place;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Builds an {@link Expr} from the parse tree. */
final class ExprBuilder extends CypherBaseVisitor<Expr> {
  private static final ExprBuilder VISITOR = new ExprBuilder();
  // Every later stage walks the tree by recursion.
  private static final int MAX_DEPTH = 200;
  private static final Set<String> QUANTIFIERS = Set.of("all", "any", "none", "single");

  static Expr of(ParserRuleContext rule) {
    if (rule.depth() > MAX_DEPTH) {
      limitDepth(rule.depth(), place(rule));
    }
    return rule.accept(VISITOR);
  }

  static void limitDepth(int depth, TextRange at) {
    if (depth > MAX_DEPTH) {
      throw at.error(
          "This expression has more than %d levels. Split it with WITH, or use IN for a long OR."
              .formatted(MAX_DEPTH));
    }
  }

  @Override
  public Expr visitLiteral(CypherParser.LiteralContext rule) {
    return Expr.literal(TokenReader.literal(rule.value, place(rule)), place(rule));
  }

  @Override
  public Expr visitReference(CypherParser.ReferenceContext rule) {
    return Expr.variable(name(rule), place(rule));
  }

  @Override
  public Expr visitParenthesized(CypherParser.ParenthesizedContext rule) {
    return of(rule.expression());
  }

  @Override
  public Expr visitProperty(CypherParser.PropertyContext rule) {
    return of(rule.expression()).property(name(rule.name()), place(rule));
  }

  @Override
  public Expr visitElement(CypherParser.ElementContext rule) {
    return call("[]", rule, rule.expression());
  }

  @Override
  public Expr visitSlice(CypherParser.SliceContext rule) {
    TextRange at = place(rule);
    Expr list = of(rule.expression(0));
    return Expr.call("[..]", at, list, or(rule.from, 0L, at), or(rule.to, Long.MAX_VALUE, at));
  }

  @Override
  public Expr visitSigned(CypherParser.SignedContext rule) {
    ParserRuleContext operand = rule.expression();
    // The sign is part of the literal, since Long.MIN_VALUE cannot be written without it.
    if (operand.getStart().equals(operand.getStop())
        && operand.getStart().getType() == CypherLexer.INTEGER) {
      return Expr.literal(TokenReader.integer(rule.getText(), place(rule)), place(rule));
    }
    return call("unary " + rule.op.getText(), rule, List.of(operand));
  }

  @Override
  public Expr visitBinary(CypherParser.BinaryContext rule) {
    String name = rule.op.getText().toLowerCase(Locale.ROOT) + (rule.WITH() == null ? "" : " with");
    if (name.equals("=~")) {
      // As a call of its own, a constant pattern is compiled once.
      Expr pattern = call("regular expression", rule, List.of(rule.expression(1)));
      return Expr.call(name, place(rule), of(rule.expression(0)), pattern);
    }
    return call(name, rule, rule.expression());
  }

  @Override
  public Expr visitComparison(CypherParser.ComparisonContext rule) {
    String name = rule.op.getText().replace("!=", "<>");
    if (rule.expression(0) instanceof CypherParser.ComparisonContext chain) {
      Expr last = call(name, rule, List.of(chain.expression(1), rule.expression(1)));
      return Expr.call("and", place(rule), of(chain), last);
    }
    return call(name, rule, rule.expression());
  }

  @Override
  public Expr visitNullTest(CypherParser.NullTestContext rule) {
    return call(rule.NOT() == null ? "is null" : "is not null", rule, List.of(rule.expression()));
  }

  @Override
  public Expr visitNegation(CypherParser.NegationContext rule) {
    return call("not", rule, List.of(rule.expression()));
  }

  /** The arguments are pairs of a test and a result, and then the result if no test holds. */
  @Override
  public Expr visitChoice(CypherParser.ChoiceContext rule) {
    TextRange at = place(rule);
    List<Expr> args = new ArrayList<>();
    Expr subject = or(rule.subject, null, at);
    for (int i = 0; i < rule.tests.size(); i++) {
      Expr test = of(rule.tests.get(i));
      args.add(rule.subject == null ? test : Expr.call("=", test.at(), subject, test));
      args.add(of(rule.results.get(i)));
    }
    args.add(or(rule.otherwise, null, at));
    return Expr.call("case", at, args.toArray(Expr[]::new));
  }

  @Override
  public Expr visitCall(CypherParser.CallContext rule) {
    String rest = rule.name().isEmpty() ? "" : "." + TokenReader.dotted(rule.name());
    String name = (name(rule.variable()) + rest).toLowerCase(Locale.ROOT);
    if (!name.matches("[\\w.]+") || rule.variable().QUOTED_NAME() != null) {
      throw place(rule).error("There is no function " + name + "().");
    } else if (rule.star != null && !name.equals("count")) {
      throw place(rule).error("Only count takes *.");
    }
    List<Expr> args =
        rule.star != null
            ? List.of(Expr.literal(true, place(rule)))
            : rule.expression().stream().map(ExprBuilder::of).toList();
    return new Expr(Expr.Kind.CALL, name, rule.DISTINCT() != null, args, place(rule));
  }

  @Override
  public Expr visitList(CypherParser.ListContext rule) {
    return call("[,]", rule, rule.expression());
  }

  @Override
  public Expr visitMap(CypherParser.MapContext rule) {
    List<Expr> args = new ArrayList<>();
    for (int i = 0; i < rule.name().size(); i++) {
      args.add(Expr.literal(name(rule.name(i)), place(rule.name(i))));
      args.add(of(rule.expression(i)));
    }
    return Expr.call("{}", place(rule), args.toArray(Expr[]::new));
  }

  @Override
  public Expr visitMapProjection(CypherParser.MapProjectionContext rule) {
    TextRange at = place(rule);
    Expr source = Expr.variable(name(rule.variable()), at);
    List<Expr> args = new ArrayList<>();
    for (CypherParser.MemberContext member : rule.member()) {
      String key = name(member.name());
      args.add(Expr.literal(key, at));
      ParserRuleContext value = member.expression();
      args.add(value == null ? source.property(key, place(member)) : of(value));
    }
    Expr map = Expr.call("{}", at, args.toArray(Expr[]::new));
    return Expr.call("case", at, Expr.call("is null", at, source), Expr.literal(null, at), map);
  }

  @Override
  public Expr visitComprehension(CypherParser.ComprehensionContext rule) {
    TextRange at = place(rule);
    String item = name(rule.variable());
    Expr test = rule.where() == null ? Expr.literal(true, at) : of(rule.where().expression());
    Expr result = rule.result == null ? Expr.variable(item, at) : of(rule.result);
    return Expr.call(
        "[|]", at, of(rule.source), Expr.lambda(item, test), Expr.lambda(item, result));
  }

  @Override
  public Expr visitQuantifier(CypherParser.QuantifierContext rule) {
    String name = name(rule.variable(0)).toLowerCase(Locale.ROOT);
    if (!QUANTIFIERS.contains(name)) {
      throw place(rule).error("Only all, any, none and single take a WHERE.");
    }
    Expr test = Expr.lambda(name(rule.variable(1)), of(rule.where().expression()));
    return Expr.call(name + " in", place(rule), of(rule.expression()), test);
  }

  @Override
  public Expr visitReduction(CypherParser.ReductionContext rule) {
    Expr body = Expr.lambda(name(rule.variable(1)), of(rule.expression(2)));
    Expr step = Expr.lambda(name(rule.variable(0)), body);
    return Expr.call(
        "reduce in", place(rule), of(rule.expression(1)), of(rule.expression(0)), step);
  }

  @Override
  public Expr visitExistence(CypherParser.ExistenceContext rule) {
    Expr operand = of(rule.expression());
    return operand.kind() == Expr.Kind.EXISTS
        ? operand
        : Expr.call("is not null", place(rule), operand);
  }

  @Override
  public Expr visitSubquery(CypherParser.SubqueryContext rule) {
    return exists(ClauseBuilder.match(false, rule.path(), rule.where()), place(rule));
  }

  @Override
  public Expr visitPatternTest(CypherParser.PatternTestContext rule) {
    return exists(ClauseBuilder.match(false, List.of(rule), null), place(rule));
  }

  private static Expr exists(Clause.Match match, TextRange at) {
    List<Expr> mentioned = new ArrayList<>(match.properties());
    match.nodes().forEach(node -> mentioned.add(Expr.variable(node.variable(), node.at())));
    if (match.where() != null) {
      mentioned.add(match.where());
    }
    return new Expr(Expr.Kind.EXISTS, "", match, mentioned, at);
  }

  private static Expr or(
      @Nullable ParserRuleContext rule, @Nullable Object otherwise, TextRange at) {
    return rule == null ? Expr.literal(otherwise, at) : of(rule);
  }

  private static Expr call(
      String name, ParserRuleContext rule, List<? extends ParserRuleContext> args) {
    return Expr.call(name, place(rule), args.stream().map(ExprBuilder::of).toArray(Expr[]::new));
  }
}
