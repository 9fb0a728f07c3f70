package io.pgreflex.event;

import io.pgreflex.value.ColumnDefinition;
import java.util.List;

/**
 * The columns and key of a table, or of a query's result, at the time of an event; also called its
 * shape. Events with the same shape share one instance, so work can be cached by identity.
 *
 * @param feed the id of the source or the query that the rows come from
 * @param schema empty for a query's result, and for messages
 * @param name the table's name, or the query's id
 * @param key the indexes of the columns that identify a row; empty if there are none
 * @param wholeOldRow whether an update or a delete carries all the old columns, or just the key
 * @param declaredKey the primary key in the order of its declaration, or else a unique index. Only
 *     the format {@code debezium} uses it. Unlike {@code key}, an old row may lack it
 */
public record Relation(
    String feed,
    String schema,
    String name,
    List<ColumnDefinition> columns,
    List<Integer> key,
    boolean wholeOldRow,
    List<Integer> declaredKey) {
  /** The relation of the empty events that only advance the clock of the queries. */
  public static final Relation CLOCK = new Relation("", "", "", List.of(), List.of(), false);

  public Relation(
      String feed,
      String schema,
      String name,
      List<ColumnDefinition> columns,
      List<Integer> key,
      boolean wholeOldRow) {
    this(feed, schema, name, columns, key, wholeOldRow, key);
  }

  public Relation withDeclaredKey(List<Integer> declared) {
    return new Relation(feed, schema, name, columns, key, wholeOldRow, declared);
  }

  public Relation renamed(String otherFeed, String otherName) {
    return new Relation(otherFeed, schema, otherName, columns, key, wholeOldRow, declaredKey);
  }

  public static Relation ofQuery(String id, List<ColumnDefinition> columns) {
    return new Relation(id, "", id, columns, List.of(), true);
  }

  public boolean isTable() {
    return !schema.isEmpty();
  }

  public boolean isQuery() {
    return !isTable() && wholeOldRow;
  }

  /** See {@link MessageEvents}. */
  public boolean isMessage() {
    return !isTable() && !wholeOldRow && !isClock();
  }

  public boolean isClock() {
    return name.isEmpty();
  }

  public boolean isSameTable(Relation other) {
    return feed.equals(other.feed) && schema.equals(other.schema) && name.equals(other.name);
  }

  /** Whether the other is the same table with the same key, and columns that are read alike. */
  public boolean isReadLike(Relation other) {
    return isSameTable(other)
        && key.equals(other.key)
        && ColumnDefinition.portable(columns).equals(ColumnDefinition.portable(other.columns));
  }

  public String columnName(int index) {
    return columns.get(index).name();
  }

  public List<String> columnNames() {
    return columns.stream().map(ColumnDefinition::name).toList();
  }

  /** The names of the key's columns. */
  public List<String> keyNames() {
    return key.stream().map(this::columnName).toList();
  }

  /** The text of each of a row's key columns. */
  public List<String> keyOf(Tuple row) {
    return key.stream().map(column -> String.valueOf(row.text(column))).toList();
  }

  /** A row of which only the key is sent. */
  public Tuple rowOf(List<String> keyTexts) {
    String[] texts = new String[columns.size()];
    for (int i = 0; i < key.size(); i++) {
      texts[key.get(i)] = keyTexts.get(i);
    }
    return Tuple.of(texts).only(key);
  }

  /** The index of the column with exactly this name, or -1. */
  public int indexOf(String column) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equals(column)) {
        return i;
      }
    }
    return -1;
  }

  /** A hash of the table's name, which does not depend on its columns. It is stored. */
  public long tableKey() {
    return Hash.of(Hash.of(0, schema), name) << 1;
  }

  /** The name for people to read. It is not quoted, so it is not for SQL. */
  public String label() {
    return isTable() ? schema + "." + name : name;
  }
}
