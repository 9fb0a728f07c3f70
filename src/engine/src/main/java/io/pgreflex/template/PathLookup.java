package io.pgreflex.template;

import io.pgreflex.value.ColumnDefinition;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A path such as {@code after.address.city}, {@code ../id} or {@code @index}. */
final class PathLookup {
  private static final String NAME = "\\[[^]]*+]|[\\p{L}\\p{N}_$-]++";
  private static final Pattern STEP = Pattern.compile(NAME);
  private static final Pattern PATH =
      Pattern.compile(
          "((?:\\.\\./)*+)(?:(@(?:index|key|first|last))|(@root|this|%s)((?:\\.(?:%s))*+))"
              .formatted(NAME, NAME));

  /** A column of the row {@code before} or {@code after}. */
  record Field(String row, String column) {}

  private final String text;
  private final int levelsUp;
  private final boolean ofLoop;
  private final List<String> names;
  private final List<String> fromEvent;
  // The column's index last time. Threads may race on it, since it is checked before each use.
  private int columnHint;

  /** The scopes are the paths of the #with and #each sections around it, outermost first. */
  PathLookup(String text, List<PathLookup> scopes) {
    Matcher path = PATH.matcher(text);
    if (!path.matches()) {
      throw new TemplateException(
          "\"" + text + "\" is not a path, such as after.id or after.[unit price].");
    }
    this.text = text;
    ofLoop = path.group(2) != null;
    levelsUp = "@root".equals(path.group(3)) ? scopes.size() : path.group(1).length() / 3;
    if (levelsUp > scopes.size() || (ofLoop && levelsUp == scopes.size())) {
      throw new TemplateException(text + " has no section around it to refer to.");
    }
    names = ofLoop ? List.of(path.group(2)) : names(path.group(3), path.group(4));
    int depth = scopes.size() - levelsUp;
    List<String> outer = depth == 0 ? List.of() : scopes.get(depth - 1).fromEvent;
    fromEvent = Stream.concat(outer.stream(), names.stream()).toList();
    if (depth == 0 && !names.isEmpty() && !EventValue.KEYS.contains(names.get(0))) {
      throw new TemplateException(
          "An event has no \"%s\". A path starts with one of: %s."
              .formatted(names.get(0), String.join(", ", EventValue.KEYS)));
    }
  }

  /** The value, which may be {@link AbsentValue}. */
  TemplateValue find(TemplateScope scope) {
    TemplateScope start = scope.up(levelsUp);
    TemplateValue value = ofLoop ? start.loop() : start.value();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      value = value instanceof RowValue row ? row.at(indexOf(name, row)) : value.get(name);
    }
    return value;
  }

  TemplateValue require(TemplateScope scope) {
    TemplateValue value = find(scope);
    if (value instanceof AbsentValue absent) {
      throw absent.error(text);
    }
    return value;
  }

  /** Finds a section's value. A missing one counts as empty, but one that was not sent fails. */
  TemplateValue requireSent(TemplateScope scope) {
    TemplateValue value = find(scope);
    return value == AbsentValue.NOT_SENT ? require(scope) : value;
  }

  /** The column of the old or the new row that this path goes through. */
  Optional<Field> field() {
    boolean ofRow = fromEvent.size() > 1 && List.of("before", "after").contains(fromEvent.get(0));
    return ofRow ? Optional.of(new Field(fromEvent.get(0), fromEvent.get(1))) : Optional.empty();
  }

  private int indexOf(String name, RowValue row) {
    List<ColumnDefinition> columns = row.relation().columns();
    int index = columnHint;
    if (index < 0 || index >= columns.size() || !columns.get(index).name().equals(name)) {
      index = row.relation().indexOf(name);
      columnHint = index;
    }
    return index;
  }

  private static List<String> names(String first, String rest) {
    return STEP.matcher(first.equals("this") || first.equals("@root") ? rest : first + rest)
        .results()
        .map(step -> step.group().replaceAll("^\\[|]$", ""))
        .toList();
  }
}
