package io.pgreflex.value;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a type is in its own database, where its portable name does not tell how its values compare.
 *
 * @param name as the catalog spells it, such as {@code citext}
 * @param labels those of an enum, in order
 * @param subtype that of a range or a multirange
 */
public record Origin(
    Form form, String name, List<String> labels, @Nullable Type subtype, Collation collation) {

  /** How a type was defined. */
  public enum Form {
    BASE,
    ENUM,
    RANGE,
    MULTIRANGE
  }

  public static Origin base(String name, Collation collation) {
    return new Origin(Form.BASE, name, List.of(), null, collation);
  }

  public static Origin ofEnum(String name, List<String> labels) {
    return new Origin(Form.ENUM, name, labels, null, Collation.C);
  }

  public static Origin ofRange(Form form, String name, Type subtype) {
    return new Origin(form, name, List.of(), subtype, Collation.C);
  }

  Origin withLabelsOf(Origin older) {
    List<String> earlier = labels.stream().filter(older.labels::contains).toList();
    return new Origin(form, name, earlier, subtype, collation);
  }
}
