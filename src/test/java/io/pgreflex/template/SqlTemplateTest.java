package io.pgreflex.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTemplateTest {
  private static final Event ADDED =
      OrderEvents.insert("'); DROP TABLE t; {{param after.id}} {#if}");
  private static final Event KEY_ONLY =
      OrderEvents.change(Operation.UPDATE, null, OrderEvents.order("x").only(List.of(0, 5)));

  @Test
  void anEventSaysWhetherItComesFromABackfill() {
    Event read = ADDED.withCommit(Samples.READ);
    assertThat(render("{{param backfill}}", read).parameters()).isEqualTo(Tuple.of("true"));
    assertThat(render("{{param backfill}}", ADDED).parameters()).isEqualTo(Tuple.of("false"));
    assertThat(render("{{param this}}", read).parameters().text(0)).contains("\"backfill\":true");
    assertThat(render("{{param this}}", ADDED).parameters().text(0)).doesNotContain("backfill");
  }

  @Test
  void valuesAreBoundAndNeverPasted() {
    SqlTemplate template =
        SqlTemplate.compile("CALL p({{param after.id}}, {{ param after.note }})");
    BoundSql bound = template.render(ADDED);
    assertThat(bound.text()).isEqualTo("CALL p($1, $2)").isSameAs(template.fixedText().get());
    assertThat(bound.parameters()).isEqualTo(Tuple.of("7", ADDED.after().text(1)));
    assertThat(template.render(OrderEvents.insert(null)).parameters())
        .isEqualTo(Tuple.of("7", null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      nullValues = "NULL",
      textBlock =
          """
          after.doc.user.id      | 9007199254740993
          after.doc.user.name    | A"n
          after.doc.user.boss    | NULL
          after.doc.user         | {"id":9007199254740993,"name":"A\\"n","boss":null}
          after.grid             | {{1,2},{3,NULL}}
          after.grid.[1]         | {3,NULL}
          after.grid.0.1         | 2
          after.grid.1.1         | NULL
          after.[ship to].city   | New York
          (json after.[ship to]) | {"city":"New York","zip":0}
          operation              | ADD
          query_id               | shop
          query_name             | shop
          schema                 | public
          table                  | orders
          timestamp              | 1970-01-01T00:00:01.500Z
          metadata.source_id     | shop
          event_id               | shop:1:0/10:2
          """)
  void aPathBindsTheSameWithAndWithoutSections(String path, String expected) {
    for (String form : List.of("{{param %s}}", "{{#if after}}{{param %s}}{{/if}}")) {
      assertThat(render(form.formatted(path), ADDED))
          .isEqualTo(new BoundSql("$1", Tuple.of(expected)));
    }
  }

  @Test
  void aWholeRowIsAnObjectOfWhatWasSent() {
    assertThat(render("{{param data}} {{param before}}", KEY_ONLY).parameters())
        .isEqualTo(Tuple.of("{\"id\":7,\"paid\":false}", "{\"id\":7}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {{#if after.paid}}a{{else if after.id}}b{{else}}c{{/if}}              | b        |
          {{#unless after.[ship to].zip}}zero{{/unless}}                        | zero     |
          {{#if after.nope.x}}a{{else}}b{{/if}}                                 | b        |
          {{#if (sent after.doc.user.boss)}}a{{/if}}                            | a        |
          {{#each after.grid.0}}{{param this}}{{#unless @last}},{{/unless}}{{/each}} | $1,$2 | 1 2
          {{#each after.grid}}{{#each this}}{{#if @first}}{{param ../@index}}{{/if}}{{/each}}{{/each}} | $1$2 | 0 1
          {{#each after.[ship to]}}{{param @key}}{{/each}}                      | $1$2     | city zip
          {{#each after.nope}}a{{else}}{{param after.id}}{{/each}}              | $1       | 7
          {{#with after}}{{param id}} {{param ../table}} {{param @root.schema}}{{/with}} | $1 $2 $3 | 7 orders public
          {{#with before}}a{{else}}b{{/with}}                                   | b        |
          a {{~! it's }} {{!-- {{x}} --~}} b{{param after.id}}1                 | a b$1 1  | 7
          """)
  void sectionsShapeTheStatement(String source, String text, String values) {
    Tuple parameters = values == null ? Tuple.of() : Tuple.of(values.split(" ", -1));
    assertThat(render(source, ADDED)).isEqualTo(new BoundSql(text, parameters));
  }

  @Test
  void aCharOfOnlyPaddingIsEmpty() {
    ColumnDefinition code =
        new ColumnDefinition("code", ColumnType.of("character(2)", ColumnType.Kind.TEXT));
    Relation codes = new Relation("shop", "public", "codes", List.of(code), List.of(), false);
    Event blank = new Event(ADDED.commit(), 0, codes, Operation.INSERT, null, Tuple.of("  "), 0);

    assertThat(render("{{#if after.code}}a{{else}}b{{/if}}", blank).text()).isEqualTo("b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'{1,2}'",
        "'{\"a\":{\"b\":1}}'",
        "'{{1,2},{3,4}}'",
        "'{{a},{database}}'",
        "'it''s {name} {#if} {|x|} \\'",
        "E'\\'{{1}}'",
        "$x$ $$ ' {{1}} $1 $x$",
        "1 /* /* it's */ {{param after.id}} */",
        "1 -- it's {{x}}\n",
        "1 AS \"{{'\", 2 AS a$1"
      })
  void bracesInLiteralsStayLiteral(String literal) {
    String source = "SELECT " + literal + ", {{#if after}}{{param after.id}}{{/if}}::int + 1";
    BoundSql bound = render(source, ADDED);
    assertThat(bound.text()).isEqualTo("SELECT " + literal + ", $1::int + 1");
    try (Session session = Session.open(TestPostgres.shared().admin().settings(), "test")) {
      List<String> last = new ArrayList<>();
      session
          .batch()
          .addRow(bound.text(), bound.parameters())
          .run(row -> last.add(row.text(row.size() - 1)));
      assertThat(last).containsExactly("8");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CALL p({{after.id}})                | column 8 of the template: In SQL a value is bound
          CALL p({{{after.id}}})              | Write {{param after.id}}
          CALL p('{{param after.id}}')        | column 9 of the template: A tag cannot stand inside
          CALL p('{{after.id}}')              | A tag cannot stand inside
          DO $$ {{param after.id}} $$         | A tag cannot stand inside
          CALL p({{param after.id)            | has no }}
          CALL p('a)                          | never closed
          CALL p($1)                          | numbered for you
          {{param aftr.id}}                   | no "aftr"
          {{param after..id}}                 | is not a path
          {{param ../id}}                     | no section around it
          a {{#if after}}                     | column 3 of the template: This section has no {{/if}}
          {{#if after}}{{/each}}              | Close {{#if}} first
          {{#if after}}{{else}}{{else}}{{/if}} | belongs to no section
          {{#for after}}{{/for}}              | A section is #if
          """)
  void aMistakeIsRefusedAtItsPlace(String source, String message) {
    assertThatThrownBy(() -> SqlTemplate.compile(source))
        .isInstanceOf(TemplateException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "{{param after.nope}}, after.nope does not exist",
    "{{param after.note}}, did not send after.note",
    "{{param before.paid}}, did not send before.paid",
    "{{param after.doc.user}}, did not send after.doc.user",
    "{{#if after}}{{param after.note}}{{/if}}, did not send after.note",
    "{{#each after.grid}}{{/each}}, did not send after.grid"
  })
  void whatIsAbsentIsNeverNull(String source, String message) {
    assertThatThrownBy(() -> render("\n" + source, KEY_ONLY))
        .isInstanceOf(TemplateException.class)
        .hasMessageStartingWith("Line 2, ")
        .hasMessageContaining(message);
  }

  @Test
  void aLoopCannotBindMoreThanTheProtocolCounts() {
    Tuple row = Tuple.of("7", null, "[" + "0,".repeat(65_535) + "0]", null, null, null);
    Event event = OrderEvents.change(Operation.INSERT, null, row);
    assertThatThrownBy(() -> render("{{#each after.doc}}{{param this}}{{/each}}", event))
        .hasMessageContaining("65535 values at most");
  }

  @Test
  void anOldValueThatIsNeverSentIsRefusedAtTheStart() {
    for (String source :
        List.of("{{param before.note}}", "{{#with before}}{{param note}}{{/with}}")) {
      SqlTemplate template = SqlTemplate.compile(source);
      assertThatThrownBy(() -> template.check(OrderEvents.ORDERS))
          .isInstanceOf(Fault.class)
          .hasMessageContainingAll("before.note", "public.orders", "REPLICA IDENTITY FULL");
      template.check(Relation.ofQuery("q", OrderEvents.ORDERS.columns()));
    }
    String careful = "{{param before.id}}{{#if (sent before.note)}}{{param before.note}}{{/if}}";
    assertThatCode(() -> SqlTemplate.compile(careful).check(OrderEvents.ORDERS))
        .doesNotThrowAnyException();
    assertThat(render(careful, KEY_ONLY)).isEqualTo(new BoundSql("$1", Tuple.of("7")));
  }

  private static BoundSql render(String source, Event event) {
    return SqlTemplate.compile(source).render(event);
  }
}
