package io.pgreflex.query.function;

import io.pgreflex.query.function.BuiltinFunction.Typing;
import io.pgreflex.value.ColumnType;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The stateless functions and operators, by their names in lower case. */
public final class FunctionLibrary {
  static final int MANY = Integer.MAX_VALUE;
  private static final FunctionLibrary ALL = new FunctionLibrary();

  private final Map<String, BuiltinFunction> builtins = new TreeMap<>();

  private FunctionLibrary() {
    OperatorFunctions.addTo(this);
    NumberFunctions.addTo(this);
    TextFunctions.addTo(this);
    ListFunctions.addTo(this);
    ConversionFunctions.addTo(this);
    TemporalFunctions.addTo(this);
  }

  public static @Nullable BuiltinFunction find(String name) {
    return ALL.builtins.get(name);
  }

  public static Set<String> names() {
    return Collections.unmodifiableSet(ALL.builtins.keySet());
  }

  void add(String name, int args, ColumnType type, BuiltinFunction.Body body) {
    add(name, args, args, types -> type, body);
  }

  void add(String name, int min, int max, Typing typing, BuiltinFunction.Body body) {
    builtins.put(name, new BuiltinFunction(min, max, typing, true, body));
  }

  /** Adds a function that is also called when an argument is null. */
  void addLenient(String name, int min, int max, Typing typing, BuiltinFunction.Body body) {
    builtins.put(name, new BuiltinFunction(min, max, typing, false, body));
  }
}
