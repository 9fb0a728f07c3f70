package io.pgreflex.query.function;

import static io.pgreflex.query.expression.ExpressionTypes.BOOLEAN;
import static io.pgreflex.query.expression.ExpressionTypes.DYNAMIC;
import static io.pgreflex.query.expression.ExpressionTypes.INTEGER;
import static io.pgreflex.query.expression.ExpressionTypes.common;
import static io.pgreflex.query.expression.ExpressionTypes.elementOf;
import static io.pgreflex.query.expression.ExpressionTypes.listOf;
import static io.pgreflex.query.expression.ExpressionTypes.widened;
import static io.pgreflex.query.function.FunctionLibrary.MANY;
import static io.pgreflex.value.ColumnType.TEXT;
import static io.pgreflex.value.ColumnType.arrayOf;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.Comparison;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.function.BuiltinFunction.Body;
import io.pgreflex.query.function.BuiltinFunction.Typing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The functions that build and access lists and maps. */
final class ListFunctions {
  private ListFunctions() {}

  static void addTo(FunctionLibrary library) {
    Typing same = types -> types.get(0);
    Typing element = types -> elementOf(types.get(0));
    library.addLenient(
        "[,]", 0, MANY, types -> listOf(common(types)), a -> Arrays.asList(a.values()));
    library.addLenient("{}", 0, MANY, types -> DYNAMIC, ListFunctions::map);
    library.add("[]", 2, 2, element, ListFunctions::element);
    library.add("[..]", 3, 3, same, a -> slice(a.list(0), a.integer(1), a.integer(2)));
    library.add("head", 1, 1, element, a -> item(a.list(0), 0));
    library.add("last", 1, 1, element, a -> item(a.list(0), -1));
    library.add("tail", 1, 1, same, a -> slice(a.list(0), 1, Long.MAX_VALUE));
    library.add("reverse", 1, 1, types -> widened(types.get(0)), ListFunctions::reverse);
    library.add("size", 1, INTEGER, ListFunctions::size);
    Body isEmpty = a -> a.get(0) instanceof Map<?, ?> map ? map.isEmpty() : size(a) == 0;
    library.add("isempty", 1, BOOLEAN, isEmpty);
    Body range = a -> range(a.integer(0), a.integer(1), a.size() > 2 ? a.integer(2) : 1);
    library.add("range", 2, 3, types -> arrayOf(INTEGER), range);
    library.add("keys", 1, arrayOf(TEXT), a -> List.copyOf(a.map(0).keySet()));
    library.add("properties", 1, DYNAMIC, a -> a.map(0));
    library.addLenient("nullif", 2, 2, same, a -> nullIf(a.orNull(0), a.orNull(1)));
  }

  private static @Nullable Object nullIf(@Nullable Object a, @Nullable Object b) {
    return Objects.equals(Comparison.equal(a, b), true) ? null : a;
  }

  private static Object map(CallArguments args) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (int i = 0; i < args.size(); i += 2) {
      members.put(args.text(i), args.orNull(i + 1));
    }
    return members;
  }

  private static @Nullable Object element(CallArguments args) {
    return args.get(0) instanceof Map<?, ?> map
        ? map.get(args.text(1))
        : item(args.list(0), args.integer(1));
  }

  private static @Nullable Object item(List<?> list, long index) {
    long place = index < 0 ? list.size() + index : index;
    return place >= 0 && place < list.size() ? list.get((int) place) : null;
  }

  private static List<?> slice(List<?> list, long from, long to) {
    int start = bound(list, from);
    return list.subList(start, Math.max(start, bound(list, to)));
  }

  private static int bound(List<?> list, long index) {
    return (int) (index < 0 ? Math.max(0, list.size() + index) : Math.min(list.size(), index));
  }

  private static Object reverse(CallArguments args) {
    if (args.get(0) instanceof String) {
      return new StringBuilder(args.text(0)).reverse().toString();
    }
    List<@Nullable Object> items = new ArrayList<>(args.list(0));
    Collections.reverse(items);
    return items;
  }

  private static long size(CallArguments args) {
    return args.get(0) instanceof String text ? TextFunctions.length(text) : args.list(0).size();
  }

  private static List<Long> range(long first, long last, long step) {
    if (step == 0) {
      throw new RowError("the step of a range must not be 0");
    }
    long items = Math.addExact(Math.floorDiv(Math.subtractExact(last, first), step), 1);
    Arithmetic.limitItems(items);
    return LongStream.range(0, items).mapToObj(i -> first + i * step).toList();
  }
}
