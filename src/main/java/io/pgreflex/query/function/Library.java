package io.pgreflex.query.function;

import io.pgreflex.value.Type;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every function and operator that needs only its arguments, by its name in lower case. */
public final class Library {
  static final int MANY = Integer.MAX_VALUE;
  private static final Library ALL = new Library();

  private final Map<String, Builtin> builtins = new TreeMap<>();

  private Library() {
    Operators.addTo(this);
    NumberFunctions.addTo(this);
    TextFunctions.addTo(this);
    ListFunctions.addTo(this);
    Conversions.addTo(this);
    TemporalFunctions.addTo(this);
  }

  public static @Nullable Builtin find(String name) {
    return ALL.builtins.get(name);
  }

  public static Set<String> names() {
    return Collections.unmodifiableSet(ALL.builtins.keySet());
  }

  void add(String name, int args, Type type, Builtin.Body body) {
    add(name, args, args, types -> type, body);
  }

  void add(String name, int min, int max, Function<List<Type>, Type> typing, Builtin.Body body) {
    builtins.put(name, new Builtin(min, max, typing, true, body));
  }

  /** For a function that sees its null arguments. */
  void addLenient(
      String name, int min, int max, Function<List<Type>, Type> typing, Builtin.Body body) {
    builtins.put(name, new Builtin(min, max, typing, false, body));
  }
}
