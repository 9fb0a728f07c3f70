package io.pgreflex.query.cypher;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A node of an expression's tree. Operators, lists, maps and CASE are calls with names such as
 * {@code +}, so that code that walks a tree has few kinds to handle.
 */
public record Expr(Kind kind, String name, @Nullable Object value, List<Expr> args, TextRange at) {
  /** The forms of a node. */
  public enum Kind {
    LITERAL,
    VARIABLE,
    /** The property {@code name} of the one argument. */
    PROPERTY,
    /** A call. The name is in lower case, and the value says whether DISTINCT was given. */
    CALL,
    /** A loop's body: the one argument, within which {@code name} is the loop variable. */
    LAMBDA,
    /** The value is a {@link Clause.Match}, and the arguments are the expressions in it. */
    EXISTS
  }

  public static Expr literal(@Nullable Object value, TextRange at) {
    return new Expr(Kind.LITERAL, "", value, List.of(), at);
  }

  public static Expr variable(String name, TextRange at) {
    return new Expr(Kind.VARIABLE, name, null, List.of(), at.saying(name));
  }

  public static Expr call(String name, TextRange at, Expr... args) {
    return new Expr(Kind.CALL, name, false, List.of(args), at);
  }

  static Expr lambda(String variable, Expr body) {
    return new Expr(Kind.LAMBDA, variable, null, List.of(body), body.at);
  }

  public Expr property(String property, TextRange place) {
    return new Expr(Kind.PROPERTY, property, null, List.of(this), place);
  }

  public QueryError error(String problem) {
    return at.error(problem);
  }

  public Expr arg(int index) {
    return args.get(index);
  }

  public boolean isCall(String function) {
    return kind == Kind.CALL && name.equals(function);
  }

  public boolean isDistinct() {
    return kind == Kind.CALL && Objects.equals(value, true);
  }

  /** The operands of a chain of ANDs, or else this expression. */
  public List<Expr> conjuncts() {
    return isCall("and")
        ? args.stream().flatMap(arg -> arg.conjuncts().stream()).toList()
        : List.of(this);
  }

  /** The outermost subexpressions that pass the test. The inside of an EXISTS is not searched. */
  public List<Expr> find(Predicate<Expr> test) {
    if (test.test(this)) {
      return List.of(this);
    }
    return kind == Kind.EXISTS
        ? List.of()
        : args.stream().flatMap(arg -> arg.find(test).stream()).toList();
  }

  public boolean contains(Predicate<Expr> test) {
    return !find(test).isEmpty();
  }

  /** The free variables: all that are mentioned, except those of its own loops. */
  public Set<String> variables() {
    Set<String> names = new HashSet<>();
    args.forEach(arg -> names.addAll(arg.variables()));
    if (kind == Kind.VARIABLE) {
      names.add(name);
    } else if (kind == Kind.LAMBDA) {
      names.remove(name);
    }
    return names;
  }

  /** This expression with variables replaced by the given expressions. */
  public Expr substitute(Map<String, Expr> meanings) {
    return replace(
        part ->
            switch (part.kind) {
              case VARIABLE -> meanings.get(part.name);
              case EXISTS -> part;
              case LAMBDA -> {
                Map<String, Expr> inner = new HashMap<>(meanings);
                inner.remove(part.name);
                yield lambda(part.name, part.arg(0).substitute(inner));
              }
              default -> null;
            });
  }

  /** Replaces each outermost subexpression for which the function returns a replacement. */
  public Expr replace(Function<Expr, @Nullable Expr> replacement) {
    Expr replaced = replacement.apply(this);
    return replaced != null
        ? replaced
        : new Expr(kind, name, value, args.stream().map(a -> a.replace(replacement)).toList(), at);
  }

  /** Whether the two expressions are equal apart from their places in the query. */
  public boolean sameAs(Expr other) {
    if (kind != other.kind || !name.equals(other.name) || args.size() != other.args.size()) {
      return false;
    }
    if (kind == Kind.EXISTS) {
      return at.text().equals(other.at.text());
    }
    return Objects.equals(value, other.value)
        && IntStream.range(0, args.size()).allMatch(i -> arg(i).sameAs(other.arg(i)));
  }
}
