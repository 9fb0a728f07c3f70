package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.pipeline.TableDefinition.Attribute;
import io.pgreflex.pipeline.TableDefinition.UserType;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Alters an enum, a domain or a composite of the target, so that it takes the source's values.
 * Another table's migration may have done so already.
 */
record TypeMigration(Session session, String name, UserType former, UserType now) {
  private static final String LABELS =
      "SELECT enumlabel FROM pg_enum WHERE enumtypid = $1::text::regtype ORDER BY enumsortorder";
  private static final String ATTRIBUTES =
      """
    SELECT attname FROM pg_type t JOIN pg_attribute ON attrelid = typrelid
    WHERE t.oid = $1::text::regtype AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";

  void run() {
    if (now.labels() != null) {
      followLabels(now.labels(), requireNonNullElse(former.labels(), List.of()));
    } else if (now.base() != null) {
      relaxDomain();
    } else if (!now.attributes().equals(former.attributes())
        && texts(ATTRIBUTES).equals(former.attributes().stream().map(Attribute::name).toList())) {
      followAttributes();
    }
  }

  private void followLabels(List<String> wanted, List<String> earlier) {
    List<String> labels = new ArrayList<>(texts(LABELS));
    int place = 0;
    for (String label : wanted) {
      if (!labels.contains(label)) {
        String next = place < labels.size() ? labels.get(place) : null;
        if (next != null && earlier.contains(next) && !wanted.contains(next)) {
          alter("TYPE", "RENAME VALUE %s TO %s".formatted(Sql.literal(next), Sql.literal(label)));
          labels.set(place, label);
        } else {
          alter(
              "TYPE",
              "ADD VALUE "
                  + Sql.literal(label)
                  + (next == null ? "" : " BEFORE " + Sql.literal(next)));
          labels.add(place, label);
        }
      }
      place = labels.indexOf(label) + 1;
    }
  }

  private void relaxDomain() {
    former
        .checks()
        .forEach(
            (check, hash) -> {
              if (!now.checks().containsValue(hash)) {
                alter("DOMAIN", "DROP CONSTRAINT IF EXISTS " + Sql.identifier(check));
              }
            });
    if (former.notNull() && !now.notNull()) {
      alter("DOMAIN", "DROP NOT NULL");
    }
  }

  private void followAttributes() {
    Map<Integer, String> added = new HashMap<>();
    now.attributes().forEach(each -> added.put(each.number(), each.name()));
    for (Attribute old : former.attributes()) {
      String renamed = added.remove(old.number());
      if (renamed == null) {
        alter("TYPE", "DROP ATTRIBUTE " + Sql.identifier(old.name()));
      } else if (!renamed.equals(old.name())) {
        alter(
            "TYPE",
            "RENAME ATTRIBUTE %s TO %s"
                .formatted(Sql.identifier(old.name()), Sql.identifier(renamed)));
      }
    }
    now.attributes().stream()
        .filter(each -> added.containsKey(each.number()))
        .forEach(
            each ->
                alter("TYPE", "ADD ATTRIBUTE " + Sql.identifier(each.name()) + " " + each.type()));
  }

  private List<String> texts(String query) {
    return session.query(query, name).stream().map(row -> row.text(0)).toList();
  }

  private void alter(String kind, String change) {
    session.script("ALTER " + kind + " " + name + " " + change);
  }
}
