package io.pgreflex.value;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.value.Ordering.Shortcut;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Orders arrays and composites. Within them NULL equals NULL, and is greater than any value. */
final class NestedOrderings {
  private static final Pattern LOWER_BOUND = Pattern.compile("\\[(-?\\d+):");

  private NestedOrderings() {}

  static Ordering ofArray(ColumnType array) {
    ColumnType element = requireNonNull(array.element());
    Ordering inner = Ordering.of(element);
    UnaryOperator<String> literal =
        text ->
            NestedLiterals.array(
                array, NestedLiterals.elements(array, text, inner.literal()::apply));
    Function<String, Object> key = text -> arrayKey(array, inner, text);
    Shortcut shortcut = weakest(List.of(inner));
    return Ordering.of(inner.family() + "[]", shortcut, key, literal).holding(element, inner);
  }

  static Ordering ofComposite(ColumnType composite) {
    List<Ordering> fields = composite.fields().stream().map(f -> Ordering.of(f.type())).toList();
    String family = fields.stream().map(Ordering::family).toList().toString();
    Function<String, Object> key = text -> eachField(composite, fields, text, Ordering::key);
    UnaryOperator<String> literal =
        text -> NestedLiterals.composite(eachField(composite, fields, text, Ordering::literal));
    Ordering ordering = Ordering.of(family, weakest(fields), key, literal);
    for (int i = 0; i < fields.size(); i++) {
      ordering = ordering.holding(composite.fields().get(i).type(), fields.get(i));
    }
    return ordering;
  }

  /** Arrays sort by their elements, then by their dimensions, and then by their lower bounds. */
  private static Object arrayKey(ColumnType array, Ordering element, String text) {
    List<?> items = NestedLiterals.elements(array, text);
    List<Long> lengths = new ArrayList<>();
    for (Object level = items;
        level instanceof List<?> list && !list.isEmpty();
        level = list.get(0)) {
      lengths.add((long) list.size());
    }
    List<Long> bounds = Collections.nCopies(lengths.size(), 1L);
    if (text.startsWith("[")) {
      Matcher lower = LOWER_BOUND.matcher(text).region(0, text.indexOf('='));
      bounds = lower.results().map(bound -> Long.valueOf(bound.group(1))).toList();
    }
    List<@Nullable Object> keys = new ArrayList<>();
    addKeys(items, element, keys);
    return List.of(keys, (long) lengths.size(), lengths, bounds);
  }

  private static void addKeys(List<?> items, Ordering element, List<@Nullable Object> keys) {
    for (Object item : items) {
      if (item instanceof List<?> dimension) {
        addKeys(dimension, element, keys);
      } else {
        keys.add(item instanceof String text ? element.key().apply(text) : null);
      }
    }
  }

  private static <T> List<@Nullable T> eachField(
      ColumnType composite,
      List<Ordering> fields,
      String text,
      Function<Ordering, Function<String, T>> part) {
    List<@Nullable String> texts = NestedLiterals.fields(composite, text);
    if (texts == null) {
      throw new Fault(FailureCode.OUT_OF_DATE, "A composite type has other fields now.");
    }
    List<@Nullable T> results = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      String field = texts.get(i);
      results.add(field == null ? null : part.apply(fields.get(i)).apply(field));
    }
    return results;
  }

  private static Shortcut weakest(List<Ordering> parts) {
    return Stream.concat(Stream.of(Shortcut.ONE_OUTPUT), parts.stream().map(Ordering::shortcut))
        .max(Shortcut::compareTo)
        .orElseThrow();
  }
}
