package io.pgreflex.reaction.workflow;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.template.BoundSql;
import io.pgreflex.template.NamedSql;
import io.pgreflex.value.ExactJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the statement of a query or execute step, and binds its values.
 *
 * @param fixed the statement, or null if a process step puts it into the body
 * @param inParams whether the values are the body's {@code params}, rather than the body itself
 * @param batch whether the values are a list of sets, with one run for each
 */
record StepBinding(@Nullable NamedSql fixed, boolean inParams, boolean batch) {
  static final MessagePath QUERY = new MessagePath("body.query");
  private static final MessagePath PARAMS = new MessagePath("body.params");

  List<BoundSql> of(WorkflowMessage message) {
    NamedSql sql = fixed != null ? fixed : statementIn(message);
    Object values = BodyValues.parsed(inParams ? PARAMS.orNull(message) : message.body());
    if (!batch) {
      return List.of(bind(sql, values, message));
    }
    if (values instanceof List<?> sets) {
      return sets.stream().map(set -> bind(sql, set, message)).toList();
    }
    throw new UnfitMessage("With batch=true the values must be a list, with one set for each run.");
  }

  private static NamedSql statementIn(WorkflowMessage message) {
    if (message.ownQuery() && QUERY.orNull(message) instanceof String sql) {
      return new NamedSql(sql);
    }
    throw new UnfitMessage("The body has no query that a setBody or process step has put there.");
  }

  private static BoundSql bind(NamedSql sql, @Nullable Object values, WorkflowMessage message) {
    if (sql.numbered() == 0) {
      Map<String, @Nullable Object> own = requireNonNullElse(BodyValues.members(values), Map.of());
      return sql.bind(p -> lookUp(p, own.containsKey(p.name()) ? own : message.headers().get()));
    }
    List<@Nullable String> texts = texts(values);
    if (values == null || texts.size() != sql.numbered()) {
      throw new UnfitMessage(
          "The statement takes a list of %d values, and there are %d."
              .formatted(sql.numbered(), values == null ? 0 : texts.size()));
    }
    return sql.bind(texts);
  }

  private static List<@Nullable String> lookUp(
      NamedSql.Parameter parameter, Map<String, @Nullable Object> values) {
    String name = parameter.name();
    if (!values.containsKey(name)) {
      throw new UnfitMessage("Neither the body nor a header has a value for :#" + name + ".");
    }
    return parameter.isList()
        ? texts(values.get(name))
        : Collections.singletonList(BodyValues.text(values, name));
  }

  private static List<@Nullable String> texts(@Nullable Object values) {
    List<@Nullable String> texts = new ArrayList<>();
    BodyValues.items(values).forEach(value -> texts.add(ExactJson.plainText(value)));
    return texts;
  }
}
