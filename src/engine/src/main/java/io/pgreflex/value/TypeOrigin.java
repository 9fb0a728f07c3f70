package io.pgreflex.value;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A type's definition in its own database, for when its portable name does not tell how its values
 * compare.
 *
 * @param name as the catalog spells it, such as {@code citext}
 * @param labels an enum's labels, in order
 * @param subtype the subtype of a range or a multirange
 */
public record TypeOrigin(
    Form form,
    String name,
    List<String> labels,
    @Nullable ColumnType subtype,
    Collation collation) {
  /** How a type was defined. */
  public enum Form {
    BASE,
    ENUM,
    RANGE,
    MULTIRANGE
  }

  public static TypeOrigin base(String name, Collation collation) {
    return new TypeOrigin(Form.BASE, name, List.of(), null, collation);
  }

  public static TypeOrigin ofEnum(String name, List<String> labels) {
    return new TypeOrigin(Form.ENUM, name, labels, null, Collation.C);
  }

  public static TypeOrigin ofRange(Form form, String name, ColumnType subtype) {
    return new TypeOrigin(form, name, List.of(), subtype, Collation.C);
  }

  TypeOrigin withLabelsOf(TypeOrigin older) {
    List<String> earlier = labels.stream().filter(older.labels::contains).toList();
    return new TypeOrigin(form, name, earlier, subtype, collation);
  }
}
