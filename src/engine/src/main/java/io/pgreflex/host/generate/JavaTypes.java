package io.pgreflex.host.generate;

import static java.util.Objects.requireNonNull;

import io.pgreflex.host.generate.DescribedTable.Field;
import io.pgreflex.value.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/** The Java type of each column, and the imports that a generated file has come to need. */
final class JavaTypes {
  private static final List<String> ALWAYS =
      List.of(
          "io.pgreflex.api.Change",
          "io.pgreflex.api.ChangeHandler",
          "io.quarkus.runtime.annotations.RegisterForReflection",
          "jakarta.enterprise.context.ApplicationScoped",
          "jakarta.inject.Named",
          "org.jboss.logging.Logger");
  private static final List<String> ON_DEMAND =
      List.of(
          "io.pgreflex.api.Column",
          "io.pgreflex.api.IfSent",
          "java.math.BigDecimal",
          "java.time.Instant",
          "java.time.LocalDate",
          "java.time.LocalDateTime",
          "java.time.LocalTime",
          "java.time.OffsetTime",
          "java.util.List",
          "java.util.Map",
          "java.util.UUID",
          "org.jspecify.annotations.Nullable");
  private static final Map<String, String> PRIMITIVES =
      Map.of("Boolean", "boolean", "Integer", "int", "Long", "long", "Double", "double");

  private final Set<String> imports = new TreeSet<>(ALWAYS);

  /** Whether a class of this name would hide one that the file may use. */
  static boolean isTaken(String name) {
    return name.matches("String|Object|Override")
        || PRIMITIVES.containsKey(name)
        || Stream.concat(ALWAYS.stream(), ON_DEMAND.stream())
            .anyMatch(type -> type.endsWith("." + name));
  }

  Set<String> imports() {
    return imports;
  }

  /** The simple name, which is imported from now on. */
  String use(String name) {
    ON_DEMAND.stream().filter(type -> type.endsWith("." + name)).forEach(imports::add);
    return name;
  }

  String of(Field field) {
    String type = of(field.type());
    for (int i = 1; i < field.dimensions(); i++) {
      type = "List<" + type + ">";
    }
    if (field.large()) {
      return use("IfSent") + "<" + type + ">";
    } else if (!field.nullable()) {
      return PRIMITIVES.getOrDefault(type, type);
    }
    String nullable = "@" + use("Nullable") + " ";
    return type.equals("byte[]") ? "byte " + nullable + "[]" : nullable + type;
  }

  private String of(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "Boolean";
      case INTEGER -> type.name().matches("smallint|integer") ? "Integer" : "Long";
      case FLOAT -> "Double";
      case NUMERIC -> use("BigDecimal");
      case TEXT, JSON, INTERVAL -> "String";
      case BYTES -> "byte[]";
      case UUID -> use("UUID");
      case DATE -> use("LocalDate");
      case TIME -> use("LocalTime");
      case TIMETZ -> use("OffsetTime");
      case TIMESTAMP -> use("LocalDateTime");
      case TIMESTAMPTZ -> use("Instant");
      case ARRAY -> use("List") + "<" + item(requireNonNull(type.element())) + ">";
      case COMPOSITE -> use("Map") + "<String, Object>";
    };
  }

  // Inside a List, another List would mean a further dimension, and not a domain over an array.
  private String item(ColumnType element) {
    return element.kind() == ColumnType.Kind.ARRAY ? "Object" : of(element);
  }
}
