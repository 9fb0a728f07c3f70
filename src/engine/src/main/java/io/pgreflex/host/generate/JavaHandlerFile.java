package io.pgreflex.host.generate;

import static io.pgreflex.host.generate.GeneratedFile.literal;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.generate.DescribedTable.Field;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.SourceVersion;
import org.apache.commons.lang3.StringUtils;

/** A handler with a record for each table. The file's path gives its class and its package. */
final class JavaHandlerFile implements GeneratedFile {
  // A constructor has room for 254 parameters, and a long or a double counts as two.
  private static final int MAX_COMPONENTS = 120;
  private static final String ROOT = "/src/main/java/";

  private final String className;
  private final String packageName;
  private final JavaTypes types = new JavaTypes();
  private final UniqueIdentifiers names = new UniqueIdentifiers();
  private final UniqueIdentifiers titles = new UniqueIdentifiers();
  private final List<Map<String, String>> records = new ArrayList<>();

  JavaHandlerFile(Path file) {
    String path = file.toAbsolutePath().normalize().toString().replace(File.separatorChar, '/');
    String qualified =
        StringUtils.substringAfterLast(path, path.contains(ROOT) ? ROOT : "/")
            .replaceFirst("\\.java$", "");
    int slash = qualified.lastIndexOf('/');
    className = qualified.substring(slash + 1);
    packageName = qualified.substring(0, Math.max(slash, 0)).replace('/', '.');
    if (!className.matches("[A-Z]\\w*")
        || JavaTypes.isTaken(className)
        || className.equals("LOG")) {
      throw Fault.config(
          "A handler's class cannot be called " + className + ".",
          "Choose a name such as OrdersHandler.java.");
    }
    if (!packageName.isEmpty() && !SourceVersion.isName(packageName)) {
      throw Fault.config(packageName + " is not a Java package.", "Choose another folder.");
    }
    names.take(className);
  }

  @Override
  public String render(List<DescribedTable> tables) {
    var described = tables.stream().map(this::table).toList();
    String bean = bean();
    Set<String> imports = types.imports();
    return CodeGenerator.render(
        "Handler.java.qute",
        Map.of(
            "package", packageName,
            "imports", imports,
            "class", className,
            "bean", bean,
            "tables", described,
            "records", records));
  }

  @Override
  public String reactionKeys() {
    return "kind: handler, handler: " + bean();
  }

  private String bean() {
    return StringUtils.uncapitalize(className);
  }

  private Map<String, Object> table(DescribedTable table) {
    String title = titles.take(UniqueIdentifiers.pascalCase(table.title(), "Table"));
    List<String> components = components(table.fields());
    List<Map<String, String>> rows = records(title + "Row", "row", components);
    List<String> key = table.relation().key().stream().map(components::get).toList();
    List<Map<String, String>> oldRows =
        table.relation().wholeOldRow() ? rows : records(title + "Key", "key", key);
    String method = "on" + title;
    return Map.of(
        "schema", literal(table.relation().schema()),
        "name", literal(table.relation().name()),
        "method", method,
        "rows", rows,
        "oldRows", oldRows);
  }

  /** One record, or several for a table that is too wide for one. */
  private List<Map<String, String>> records(String name, String variable, List<String> components) {
    List<Map<String, String>> parts = new ArrayList<>();
    UniqueIdentifiers variables = new UniqueIdentifiers();
    for (int from = 0; from == 0 || from < components.size(); from += MAX_COMPONENTS) {
      var part = components.subList(from, Math.min(from + MAX_COMPONENTS, components.size()));
      String list = part.stream().map(component -> "\n      " + component).collect(joining(","));
      String type = names.take(name);
      parts.add(Map.of("name", type, "variable", variables.take(variable), "components", list));
    }
    records.addAll(parts);
    return parts;
  }

  private List<String> components(List<Field> fields) {
    List<String> wanted = fields.stream().map(field -> camelCase(field.name())).toList();
    UniqueIdentifiers taken = new UniqueIdentifiers();
    List<String> components = new ArrayList<>();
    for (Field field : fields) {
      String plain = wanted.get(components.size());
      String name = taken.take(isReserved(plain) ? plain + "Column" : plain);
      boolean findsItsColumn =
          name.equalsIgnoreCase(field.name().replace("_", ""))
              && field.name().matches("\\w+")
              && wanted.stream().filter(name::equalsIgnoreCase).count() == 1;
      String annotation =
          findsItsColumn ? "" : "@%s(%s) ".formatted(types.use("Column"), literal(field.name()));
      components.add(annotation + types.of(field) + " " + name);
    }
    return components;
  }

  private static String camelCase(String name) {
    return StringUtils.uncapitalize(UniqueIdentifiers.pascalCase(name, "Column"));
  }

  /** A record's component cannot share its name with a method of Object. */
  private static boolean isReserved(String name) {
    return SourceVersion.isKeyword(name)
        || name.matches("clone|finalize|getClass|hashCode|notify|notifyAll|toString|wait");
  }
}
