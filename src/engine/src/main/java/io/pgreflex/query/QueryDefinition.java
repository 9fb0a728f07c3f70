package io.pgreflex.query;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Relation;
import io.pgreflex.value.ColumnDefinition;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All that a query is compiled from, so that its saved rows can be read without its sources.
 *
 * @param secret goes into every id, so that whoever writes rows cannot choose two with the same one
 */
record QueryDefinition(
    int version,
    UUID secret,
    String text,
    List<String> sources,
    List<DeclaredJoin> joins,
    boolean enableBootstrap,
    List<Relation> tables,
    List<ForeignKey> keys) {

  // It also stands for the layout of packed rows and for how their ids are hashed.
  private static final int VERSION = 2;
  // Such a query compared every value as one of Cypher's. It must give the same result again, since
  // that is what its followers hold.
  private static final int WITHOUT_TYPE_RULES = 1;
  private static final JsonMapper JSON =
      JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

  static QueryDefinition of(
      QuerySettings settings, List<Relation> tables, List<ForeignKey> keys, UUID secret) {
    List<String> sources = settings.sourceIds().stream().sorted().toList();
    boolean bootstrap = requireNonNullElse(settings.enableBootstrap(), true);
    return new QueryDefinition(
            VERSION, secret, settings.query(), sources, settings.joins(), bootstrap, tables, keys)
        .only(table -> sources.contains(table.feed()));
  }

  /** Null if it is of an unknown version. */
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
    return new QueryDefinition(
        version,
        secret,
        text,
        sources,
        joins,
        enableBootstrap,
        tables.stream().filter(test).toList(),
        keys.stream().filter(key -> test.test(key.from()) && test.test(key.to())).toList());
  }

  boolean followsTypes() {
    return version != WITHOUT_TYPE_RULES;
  }

  /** In this version, and with what these tables tell of the types of the same columns. */
  QueryDefinition withTypesOf(List<Relation> present) {
    List<Relation> retyped = tables.stream().map(table -> retyped(table, present)).toList();
    return new QueryDefinition(
        VERSION, secret, text, sources, joins, enableBootstrap, retyped, keys);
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

  boolean asksTheSameAs(QueryDefinition other) {
    return text.equals(other.text) && sources.equals(other.sources) && joins.equals(other.joins);
  }
}
