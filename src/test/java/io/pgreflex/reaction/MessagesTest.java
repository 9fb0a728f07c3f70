package io.pgreflex.reaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Message;
import io.pgreflex.api.MessageHandler;
import io.pgreflex.api.Transformer;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.EventProcessor.Body;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.reaction.handler.HandlerSettings;
import io.pgreflex.reaction.handler.SinkDriver;
import io.pgreflex.reaction.script.ScriptSettings;
import io.pgreflex.template.TextTemplate;
import io.pgreflex.testing.TestMessage;
import io.pgreflex.testkit.Programs;
import io.pgreflex.value.ColumnType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How templates, handlers and scripts show a message and a gap. */
class MessagesTest {
  private static final Commit COMMIT = new Commit("alerts", 0, 1, 0);
  private static final Relation SHAPE = MessageEvents.shape("alerts", ColumnType.TEXT);
  private static final Event GAP = MessageEvents.gap(new Commit("alerts", 0, 0, 0), 0, SHAPE);
  private static final String JSON = "{\"id\": 9007199254740993}";

  @Test
  void aTemplateHasTheBodyAsAfterAndTheHeadersAsMetadata() {
    String template =
        "{{operation}} {{after}} {{#if after.id}}{{after.id}}{{/if}} {{metadata.[a.b]}}";
    assertThat(render(template, message(JSON))).isEqualTo("ADD " + JSON + " 9007199254740993 1");
    assertThat(render(template, message("{no"))).isEqualTo("ADD {no  1");
    assertThat(render("{{json after}}", message("a\"b"))).isEqualTo("\"a\\\"b\"");
    assertThat(render("{{json this}}", GAP)).contains("\"GAP\"").doesNotContain("table", "after");
    assertThatThrownBy(() -> render("{{after.id}}", message("plain")))
        .hasMessageContaining("after.id does not exist");
  }

  @Test
  void aMessageHandlerGetsMessagesGapsAndChanges() throws Rejection {
    List<Object> seen = new ArrayList<>();
    MessageHandler handler =
        new MessageHandler() {
          @Override
          public void handle(Message message) {
            seen.addAll(List.of(message.fields(), message.headers()));
          }

          @Override
          public void gap(String channel) {
            seen.add(channel);
          }
        };
    try (Sink sink =
        SinkDriver.open(SinkDriver.reaction(new HandlerSettings("h", null), name -> handler))) {
      sink.write(List.of(GAP, message(JSON), SinkDriver.inserts(25).get(0)), false);
      SinkDriver.assertRejected(
          sink, List.of(message("plain")), 0, 1, "does not hold a JSON object");
    }
    assertThat(seen)
        .containsExactly(
            "alerts",
            Map.of("id", 9007199254740993L),
            Map.of("a.b", 1L),
            Map.of("id", 25L),
            Map.of("operation", "INSERT", "schema", "public", "table", "items"));
  }

  @Test
  void aHandlerOfChangesGetsAMessageAsARowAndNoGap() throws Rejection {
    List<String> seen = new ArrayList<>();
    ChangeHandler handler = change -> seen.add(change.row().getString("body"));
    try (EventProcessor step = new HandlerSettings("h", null).processor(context(handler))) {
      assertThat(step.process(GAP)).isEmpty();
      assertThat(step.process(message("hello"))).isEmpty();
    }
    assertThat(seen).containsExactly("hello");
  }

  @Test
  void aTransformerMayReplaceTheBody() throws Rejection {
    Transformer handler = message -> message.fields().get("to");
    try (EventProcessor step = new HandlerSettings("h", null).processor(context(handler))) {
      assertReplaces(step);
    }
  }

  @Test
  void aScriptMayReplaceTheBodyAndIsToldOfAGap(@TempDir Path folder) throws Exception {
    Programs.require("node");
    Path script =
        Files.writeString(
            folder.resolve("step.mjs"),
            """
            export const main = async ({ body, headers }) =>
              body === "big" ? 1n : headers["a.b"] === 1 && JSON.parse(body).to;
            export const gap = (channel) => "missed " + channel;
            """);
    try (EventProcessor step =
        new ScriptSettings(script, null, null, Map.of()).processor(context(""))) {
      assertReplaces(step);
      assertThat(step.process(GAP)).contains(new Body(ColumnType.TEXT, "missed alerts"));
      assertThatThrownBy(() -> step.process(message("big"))).isInstanceOf(Rejection.class);
    }
  }

  @Test
  void theTestKitMakesMessages() {
    Message message = TestMessage.of("hello", Map.of("n", 1));
    assertThat(message.body()).isEqualTo("hello");
    assertThat(message.headers()).containsExactly(entry("n", 1L));
    assertThat(message.id()).isNotEqualTo(TestMessage.of("hello", Map.of()).id());
  }

  private static void assertReplaces(EventProcessor step) throws Rejection {
    assertThat(step.process(message("{\"to\": \"text\"}")))
        .contains(new Body(ColumnType.TEXT, "text"));
    assertThat(step.process(message("{}"))).isEmpty();
    assertThatThrownBy(() -> step.process(message("plain"))).isInstanceOf(Rejection.class);
    assertThat(step.process(message("{\"to\": [{\"reason\": 1}]}")))
        .contains(new Body(ColumnType.JSONB, "[{\"reason\":1}]"));
  }

  private static ReactionSettings.Context context(Object bean) {
    var keys = ReactionOptions.of("test", List.of(), List.of("alerts"));
    return new ReactionSettings.Context(keys, name -> bean);
  }

  private static Event message(String body) {
    return MessageEvents.of(COMMIT, 0, SHAPE, Tuple.of(body, "{\"a.b\": 1}"), 1);
  }

  private static String render(String template, Event event) {
    return TextTemplate.compile(template).render(event, text -> text);
  }
}
