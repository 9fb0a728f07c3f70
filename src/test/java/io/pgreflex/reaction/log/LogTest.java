package io.pgreflex.reaction.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.template.OrderEvents;
import io.pgreflex.template.Route;
import io.pgreflex.template.Routes;
import io.pgreflex.template.TextTemplate;
import io.pgreflex.testkit.Samples;
import io.pgreflex.value.ExactJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class LogTest {
  private static final String HOSTILE = "a\nINFO forged\r\33[2J\205";

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @Test
  void withoutATemplateAChangeIsOneLineOfJson() throws Rejection {
    print(null, OrderEvents.insert(HOSTILE), OrderEvents.change(Operation.TRUNCATE, null, null));
    assertThat(lines())
        .hasSize(2)
        .noneMatch(line -> line.chars().anyMatch(Character::isISOControl));
    Map<?, ?> change = (Map<?, ?>) ExactJson.parse(lines().get(0));
    assertThat(((Map<?, ?>) change.get("after")).get("note")).isEqualTo(HOSTILE);
    assertThat(lines().get(1))
        .isEqualTo(
            """
            {"event_id":"shop:1:0/10:2","operation":"TRUNCATE","query_id":"shop","schema":"public",\
            "table":"orders","timestamp":"1970-01-01T00:00:01.500Z","metadata":{"source_id":"shop"}}\
            """);
  }

  @Test
  void aValueCannotForgeALine() throws Rejection {
    print("{\"n\":{{after.note}}}\n", OrderEvents.insert(HOSTILE), OrderEvents.insert(null));
    assertThat(lines())
        .containsExactly("{\"n\":a\\u000aINFO forged\\u000d\\u001b[2J\\u0085}", "{\"n\":}");
  }

  @Test
  void valuesAreWrittenForPeople() throws Rejection {
    print(
        "{{after.paid}} {{after.grid}} {{{after.note}}} {{json after.note}} \\{{x}}",
        OrderEvents.insert("<é>"));
    assertThat(lines()).containsExactly("false [[1,2],[3,null]] <é> \"<é>\" {{x}}");
  }

  @Test
  void anEmptyTemplatePrintsNothing() throws Rejection {
    print("", OrderEvents.insert("a"));
    assertThat(lines()).isEmpty();
  }

  @Test
  void aChangeThatDoesNotRenderIsPassedOverAfterThoseBeforeIt() {
    Event partial =
        OrderEvents.change(Operation.INSERT, null, OrderEvents.order("b").only(List.of(0)));
    assertThatThrownBy(
            () ->
                print("{{after.note}}", OrderEvents.insert("a"), partial, OrderEvents.insert("c")))
        .isInstanceOfSatisfying(
            Rejection.class,
            e -> assertThat(List.of(e.from(), e.isPassOver())).isEqualTo(List.of(1, true)));
    assertThat(lines()).containsExactly("a");
  }

  @Test
  void withRoutesAndNoDefaultOnlyWhatIsRoutedIsPrinted() throws Rejection {
    PrintStream out = System.out;
    System.setOut(new PrintStream(printed));
    try {
      for (String keys :
          List.of(
              "routes: {shop.products: {added: no}}",
              "routes: {shop.items: {deleted: no}}",
              "routes: {shop.items: {}}, defaultTemplate: {added: no}",
              "routes: {shop.items: {added: ''}}, defaultTemplate: {added: no}",
              "routes: {shop.items: {added: routed}}")) {
        Samples.write("kind: log, " + keys, Samples.item(1, ""));
      }
    } finally {
      System.setOut(out);
    }
    assertThat(lines()).containsExactly("routed");
  }

  @Test
  void itGoesOnOnceAFullOutputHasRoomAgain() throws Rejection {
    AtomicBoolean full = new AtomicBoolean(true);
    OutputStream file =
        new OutputStream() {
          @Override
          public void write(int next) throws IOException {
            if (full.get()) {
              throw new IOException("No space left on device");
            }
            printed.write(next);
          }
        };
    Routes<TextTemplate> none =
        Routes.of(null, Map.of(), List.of(), List.of(), TextTemplate::compile);
    try (Sink sink = new LogReaction(none, new PrintStream(file), file).open(null)) {
      for (int i = 0; i < 2; i++) {
        assertThatThrownBy(() -> sink.write(List.of(OrderEvents.insert("a")), false))
            .hasMessageContaining("full");
      }
      full.set(false);
      sink.write(List.of(OrderEvents.insert("a")), false);
    }
    assertThat(lines()).hasSize(1);
  }

  private void print(String added, Event... events) throws Rejection {
    Route route = added == null ? null : new Route(Route.Entry.of(added), null, null, null);
    Routes<TextTemplate> routes =
        Routes.of(route, Map.of(), List.of(), List.of(), TextTemplate::compile);
    try (Sink sink = new LogReaction(routes, new PrintStream(printed), printed).open(null)) {
      sink.write(List.of(events), false);
    }
  }

  private List<String> lines() {
    return printed.toString(UTF_8).lines().toList();
  }
}
