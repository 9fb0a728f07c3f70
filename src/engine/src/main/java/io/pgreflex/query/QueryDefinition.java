package io.pgreflex.query;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.value.ColumnDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The inputs from which a query is compiled, so that its saved rows can be read without its
 * sources. It is stored as JSON, so the names of its components must not change.
 *
 * @param secret goes into every id, so that whoever writes rows cannot make two ids collide
 * @param mayKeepOnlySums false for a query that does not read its tables, and for one that 0.1.0
 *     saved
 */
record QueryDefinition(
    int version,
    UUID secret,
    String text,
    List<String> sources,
    List<DeclaredJoin> joins,
    boolean enableBootstrap,
    List<Relation> tables,
    List<ForeignKey> keys,
    boolean mayKeepOnlySums) {
  // The version also covers the layout of packed rows and the hashing of their ids.
  private static final int VERSION = 2;
  // Version 1 compared all values by Cypher's rules. Such a query must give the same result again,
  // because its reactions hold that result.
  private static final int WITHOUT_TYPE_RULES = 1;
  private static final JsonMapper JSON =
      JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

  static QueryDefinition of(
      QuerySettings settings, List<Relation> tables, List<ForeignKey> keys, UUID secret) {
    List<String> sources = settings.sourceIds().stream().sorted().toList();
    boolean bootstrap = settings.readsTables();
    return new QueryDefinition(
            VERSION,
            secret,
            settings.query(),
            sources,
            settings.joins(),
            bootstrap,
            tables,
            keys,
            bootstrap)
        .only(table -> sources.contains(table.feed()));
  }

  /** Returns null for a definition of an unknown version. */
  static @Nullable QueryDefinition read(String json) {
    try {
      int version = JSON.readTree(json).path("version").asInt();
      return version == VERSION || version == WITHOUT_TYPE_RULES
          ? JSON.readValue(json, QueryDefinition.class)
          : null;
    } catch (JsonProcessingException e) {
      return null;
    }
  }

  String write() {
    return JSON.valueToTree(this).toString();
  }

  QueryDefinition only(Predicate<Relation> test) {
    List<Relation> kept = tables.stream().filter(test).toList();
    var among = keys.stream().filter(key -> test.test(key.from()) && test.test(key.to())).toList();
    return new QueryDefinition(
        version, secret, text, sources, joins, enableBootstrap, kept, among, mayKeepOnlySums);
  }

  boolean followsTypes() {
    return version != WITHOUT_TYPE_RULES;
  }

  /** This definition in the current version, with the present types of the same columns. */
  QueryDefinition withTypesOf(List<Relation> present) {
    List<Relation> retyped = tables.stream().map(table -> retyped(table, present)).toList();
    return new QueryDefinition(
        VERSION, secret, text, sources, joins, enableBootstrap, retyped, keys, mayKeepOnlySums);
  }

  private static Relation retyped(Relation table, List<Relation> present) {
    List<ColumnDefinition> columns = new ArrayList<>(table.columns());
    for (Relation now : present.stream().filter(table::isSameTable).toList()) {
      columns.replaceAll(
          old -> now.columns().stream().filter(old::isReadLike).findAny().orElse(old));
    }
    return new Relation(
        table.feed(), table.schema(), table.name(), columns, table.key(), table.wholeOldRow());
  }

  boolean hasSameSettings(QueryDefinition other) {
    return text.equals(other.text) && sources.equals(other.sources) && joins.equals(other.joins);
  }
}
