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
