package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.value.ExactJson;
import io.quarkus.qute.Template;
import io.quarkus.qute.TemplateException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Passes on only the messages for which a condition holds. Qute's {@code #if} evaluates it. */
final class FilterStep implements Step {
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,1000}(?:\\.\\d{1,1000})?");
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*(?:(?<sign>[=!<>]=|[<>()!]|&&|\\|\\|)|'(?<text>[^']*)'|\"(?<quoted>[^\"]*)\"|(?<word>true|false|null|"
              + NUMBER
              + "))\\s*");
  // The syntax of a condition's outline, in which each operand is replaced by "v".
  private static final Pattern OUTLINE =
      Pattern.compile("(?:[(!]*+v(?:(?:[=!<>]=|[<>])v)?+\\)*+(?:(?:&&|\\|\\|)(?=.)|$))++");
  private static final String USAGE =
      "This is not a condition. Write one such as ${body.total} > 100 && ${headers.operation} == 'INSERT'.";

  private final List<@Nullable Object> operands = new ArrayList<>();
  // The operands that are compared with a number. A CSV file gives such values as text.
  private final Set<Integer> numeric = new HashSet<>();
  private final StringBuilder outline = new StringBuilder();
  private final Template template;

  FilterStep(MessageExpression condition) {
    List<String> parts = condition.parts();
    for (int i = 0; i < parts.size(); i++) {
      if (i % 2 == 0) {
        read(parts.get(i).strip());
      } else {
        operand(new MessagePath(parts.get(i)));
      }
    }
    if (!OUTLINE.matcher(outline).matches() || count('(') != count(')')) {
      throw new BadSetting(USAGE, "filter");
    }
    AtomicInteger next = new AtomicInteger();
    String spaced = outline.toString().replaceAll("[=!<>]=|[<>]|&&|\\|\\|", " $0 ");
    String test =
        Pattern.compile("v").matcher(spaced).replaceAll(v -> "p" + next.getAndIncrement());
    try {
      template = MessageExpression.QUTE.parse("{#if " + test + "}yes{/if}");
    } catch (TemplateException e) {
      throw new BadSetting(USAGE, "filter");
    }
  }

  @Override
  public void apply(
      WorkflowMessage message, StepResources resources, Consumer<WorkflowMessage> next) {
    if (holds(message)) {
      next.accept(message);
    }
  }

  private boolean holds(WorkflowMessage message) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (int i = 0; i < operands.size(); i++) {
      Object value =
          operands.get(i) instanceof MessagePath path ? path.orNull(message) : operands.get(i);
      if (numeric.contains(i) && value instanceof String text && NUMBER.matcher(text).matches()) {
        value = new BigDecimal(text);
      }
      values.put(
          "p" + i,
          value instanceof Number n ? new BigDecimal(n.toString()).stripTrailingZeros() : value);
    }
    try {
      return !template.render(values).isEmpty();
    } catch (TemplateException | IllegalArgumentException e) {
      throw new UnfitMessage(
          "The filter compares a number with a word or a boolean, or puts null in order. Test for null first, or compare with quoted text.");
    }
  }

  private void read(String text) {
    Matcher token = TOKEN.matcher(text);
    for (int at = 0; at < text.length(); at = token.end()) {
      if (!token.region(at, text.length()).lookingAt()) {
        throw new BadSetting(USAGE, "filter");
      } else if (token.group("sign") != null) {
        outline.append(token.group("sign"));
      } else if (token.group("word") != null) {
        operand(ExactJson.parse(token.group("word").replaceFirst("^(-?)0+(?=\\d)", "$1")));
      } else {
        operand(requireNonNullElse(token.group("text"), token.group("quoted")));
      }
    }
  }

  private void operand(@Nullable Object value) {
    int index = operands.size();
    boolean compared = index > 0 && "=<>".indexOf(outline.charAt(outline.length() - 1)) >= 0;
    if (compared && (value instanceof Number || operands.get(index - 1) instanceof Number)) {
      numeric.addAll(List.of(index - 1, index));
    }
    operands.add(value);
    outline.append('v');
  }

  private long count(char sign) {
    return outline.chars().filter(c -> c == sign).count();
  }
}
