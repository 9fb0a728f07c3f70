package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.CommonRemedies;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ExactJson;
import java.util.AbstractMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A changed row as a body. It reads like its JSON object, but keeps PostgreSQL's own text for the
 * steps that write it. A column that was not sent is not a member.
 */
final class RowBody extends AbstractMap<String, @Nullable Object> {
  private final Relation relation;
  private final Tuple row;

  private RowBody(Relation relation, Tuple row) {
    this.relation = relation;
    this.row = row;
  }

  static @Nullable RowBody of(Relation relation, @Nullable Tuple row) {
    return row == null ? null : new RowBody(relation, row);
  }

  @Nullable String text(String name) {
    return row.text(relation.indexOf(name));
  }

  /** The whole row, as PostgreSQL's text. */
  Map<String, @Nullable String> texts() {
    requireWhole();
    Map<String, @Nullable String> texts = new LinkedHashMap<>();
    keySet().forEach(name -> texts.put(name, text(name)));
    return texts;
  }

  /** Throws if a column was not sent, since a new row would get NULL for it. */
  void requireWhole() {
    for (int i = 0; i < row.size(); i++) {
      if (!row.isSent(i)) {
        throw new UnfitMessage(
            "The column %s of %s was not sent with this change. Choose the columns with setBody, or %s"
                .formatted(relation.columnName(i), relation.label(), CommonRemedies.SET_FULL));
      }
    }
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    int column = relation.indexOf(String.valueOf(name));
    return column >= 0 && row.isSent(column);
  }

  @Override
  public @Nullable Object get(@Nullable Object name) {
    if (!containsKey(name)) {
      return null;
    }
    int index = relation.indexOf(String.valueOf(name));
    ColumnDefinition column = relation.columns().get(index);
    return ExactJson.parse(
        ExactJson.text(out -> ExactJson.writeColumn(out, column.type(), row.text(index))));
  }

  @Override
  public Set<String> keySet() {
    Set<String> names = new LinkedHashSet<>();
    for (int i = 0; i < row.size(); i++) {
      if (row.isSent(i)) {
        names.add(relation.columnName(i));
      }
    }
    return names;
  }

  @Override
  public Set<Map.Entry<String, @Nullable Object>> entrySet() {
    return requireNonNull(BodyValues.members(RowJson.of(relation, row))).entrySet();
  }
}
