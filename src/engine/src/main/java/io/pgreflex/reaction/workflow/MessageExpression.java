package io.pgreflex.reaction.workflow;

import static java.util.stream.Collectors.joining;

import io.pgreflex.value.ExactJson;
import io.quarkus.qute.Engine;
import io.quarkus.qute.IfSectionHelper;
import io.quarkus.qute.Template;
import io.quarkus.qute.ValueResolvers;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A config value that may refer to the message: a text, or a mapping or a list of such values. */
public final class MessageExpression {
  /** The templates hold only names such as p0, so the user's text is never parsed as a tag. */
  static final Engine QUTE =
      Engine.builder()
          .addSectionHelper(new IfSectionHelper.Factory())
          .addValueResolver(ValueResolvers.mapResolver())
          .useAsyncTimeout(false)
          .build();

  private interface Evaluation {
    @Nullable Object of(WorkflowMessage message);
  }

  private final @Nullable Object tree;
  private final Evaluation evaluation;

  private MessageExpression(@Nullable Object tree) {
    this.tree = tree;
    this.evaluation = compile(tree);
  }

  /**
   * @param tree maps and lists, whose leaves are null, a number, a boolean or text. Text is an
   *     array, with the path of a reference at each odd index and plain text around it
   */
  public static MessageExpression template(Object tree) {
    return new MessageExpression(tree);
  }

  /** A reference that stands alone keeps the type of its value. */
  @Nullable Object evaluate(WorkflowMessage message) {
    return evaluation.of(message);
  }

  /** Literal text and paths in turn, or empty if this is not a text. */
  List<String> parts() {
    return tree instanceof String[] parts ? List.of(parts) : List.of();
  }

  /** The text of a member of a mapping, or null if it is no text or refers to the message. */
  @Nullable String constant(String member) {
    Object value = tree instanceof Map<?, ?> members ? members.get(member) : null;
    return value instanceof String[] parts && parts.length == 1 ? parts[0] : null;
  }

  private static Evaluation compile(@Nullable Object tree) {
    if (tree instanceof String[] parts) {
      return text(parts);
    }
    if (tree instanceof List<?> items) {
      List<Evaluation> each = items.stream().map(MessageExpression::compile).toList();
      return message -> each.stream().map(item -> item.of(message)).toList();
    }
    if (tree instanceof Map<?, ?> members) {
      Map<String, Evaluation> each = new LinkedHashMap<>();
      members.forEach((name, member) -> each.put((String) name, compile(member)));
      return message -> {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        each.forEach((name, member) -> values.put(name, member.of(message)));
        return values;
      };
    }
    return message -> tree;
  }

  private static Evaluation text(String[] parts) {
    if (parts.length == 1) {
      return message -> parts[0];
    }
    if (parts.length == 3 && parts[0].isEmpty() && parts[2].isEmpty()) {
      return new MessagePath(parts[1])::require;
    }
    Template template =
        QUTE.parse(
            IntStream.range(0, parts.length).mapToObj(i -> "{p" + i + "}").collect(joining()));
    return message -> {
      Map<String, @Nullable Object> values = new HashMap<>();
      for (int i = 0; i < parts.length; i++) {
        Object value = i % 2 == 0 ? parts[i] : new MessagePath(parts[i]).require(message);
        values.put("p" + i, ExactJson.plainText(value));
      }
      return template.render(values);
    };
  }
}
