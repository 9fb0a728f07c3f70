package io.pgreflex.template;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Translates Handlebars to Qute. Sections become Qute sections, and everything else becomes a
 * numbered reference to a {@link TemplatePart}, so that the user's text is never parsed as Qute.
 */
final class QuteTranslator {
  private static final int MAX_DEPTH = 32;
  private static final Pattern HELPER = Pattern.compile("(#?\\w+)\\s+(.*)", Pattern.DOTALL);

  /** A section that is not closed yet. Paths in its body are relative to {@code scope}. */
  private record Open(String name, int offset, @Nullable PathLookup scope, boolean inElse) {
    boolean isCondition() {
      return name.equals("if") || name.equals("unless");
    }
  }

  final StringBuilder qute = new StringBuilder();
  final List<TemplatePart> parts = new ArrayList<>();

  private final boolean sql;

  private final Deque<Open> open = new ArrayDeque<>();
  private final Set<PathLookup.Field> fieldsUsed = new LinkedHashSet<>();
  private final Set<PathLookup.Field> fieldsTested = new HashSet<>();

  QuteTranslator(String source, boolean sql) {
    this.sql = sql;
    TagSplitter.scan(source, sql, this);
    Open last = open.peekLast();
    if (last != null) {
      throw new TemplateException("This section has no {{/" + last.name() + "}}.")
          .at(source, last.offset());
    }
  }

  /** The columns that the template uses without testing whether they are present. */
  List<PathLookup.Field> fieldsNeeded() {
    return fieldsUsed.stream().filter(field -> !fieldsTested.contains(field)).toList();
  }

  void text(String text) {
    if (text.isEmpty()) {
      return;
    }
    boolean afterValue =
        !parts.isEmpty() && parts.get(parts.size() - 1) instanceof TemplatePart.Output;
    // A digit would otherwise become part of the placeholder's number.
    boolean apart = sql && afterValue && Character.isDigit(text.charAt(0));
    emit("{%s}", new TemplatePart.Text(apart ? " " + text : text));
  }

  void tag(String body, int offset) {
    Matcher call = HELPER.matcher(body);
    String helper = call.matches() ? call.group(1) : "";
    String argument = helper.isEmpty() ? body : call.group(2);
    if (body.equals("else") || helper.equals("else")) {
      otherwise(helper.isEmpty() ? "" : argument, offset);
    } else if (body.startsWith("/")) {
      close(body.substring(1).strip());
    } else if (body.startsWith("#")) {
      open(helper, argument, offset);
    } else if (sql && !helper.equals("param")) {
      throw new TemplateException(
          "In SQL a value is bound, never pasted. Write {{param %s}}."
              .formatted(helper.isEmpty() && !body.equals("param") ? body : "after.x"));
    } else if (!sql && helper.equals("param")) {
      throw new TemplateException("param is only for SQL. Write {{" + argument + "}}.");
    } else {
      output(sql ? argument : helper.equals("json") ? "(" + body + ")" : body, offset);
    }
  }

  private void output(String expression, int offset) {
    String json = argumentOf("json", expression);
    PathLookup path = lookup(requireNonNullElse(json, expression), fieldsUsed);
    Function<TemplateScope, TemplateValue> value =
        json == null ? path::require : scope -> new JsonValue(path.require(scope).json());
    emit("{%s}", new TemplatePart.Output(offset, value));
  }

  private void open(String helper, String argument, int offset) {
    if (open.size() == MAX_DEPTH) {
      throw new TemplateException("Sections may be nested " + MAX_DEPTH + " deep at most.");
    }
    PathLookup scope = null;
    switch (helper) {
      case "#if", "#unless" -> emit("{#if %s}", condition(argument, helper.equals("#if"), offset));
      case "#each", "#with" -> {
        PathLookup path = lookup(argument, fieldsUsed);
        Function<TemplateScope, Object> scopes =
            helper.equals("#each")
                ? outer -> outer.each(path.requireSent(outer))
                : outer -> outer.with(path.requireSent(outer));
        emit("{#for scope in %s}", new TemplatePart.Section(offset, scopes));
        scope = path;
      }
      default ->
          throw new TemplateException("A section is #if, #unless, #each or #with, and a path.");
    }
    open.addLast(new Open(helper.substring(1), offset, scope, false));
  }

  private void otherwise(String rest, int offset) {
    Open section = open.pollLast();
    if (section == null || section.inElse()) {
      throw new TemplateException("This {{else}} belongs to no section.");
    }
    if (rest.isEmpty()) {
      qute.append("{#else}");
    } else if (section.isCondition() && rest.startsWith("if ")) {
      emit("{#else if %s}", condition(rest.substring("if ".length()).strip(), true, offset));
    } else {
      throw new TemplateException("Write {{else}}, or within a condition {{else if path}}.");
    }
    open.addLast(new Open(section.name(), section.offset(), null, rest.isEmpty()));
  }

  private void close(String name) {
    Open section = open.pollLast();
    if (section == null || !section.name().equals(name)) {
      throw new TemplateException(
          section == null ? "No section is open." : "Close {{#" + section.name() + "}} first.");
    }
    qute.append(section.isCondition() ? "{/if}" : "{/for}");
  }

  private TemplatePart condition(String expression, boolean expected, int offset) {
    String sent = argumentOf("sent", expression);
    PathLookup path = lookup(requireNonNullElse(sent, expression), fieldsTested);
    Predicate<TemplateValue> test =
        sent == null ? TemplateValue::isTrue : value -> !(value instanceof AbsentValue);
    return new TemplatePart.Section(offset, scope -> test.test(path.find(scope)) == expected);
  }

  private PathLookup lookup(String path, Set<PathLookup.Field> fields) {
    PathLookup lookup =
        new PathLookup(path, open.stream().map(Open::scope).filter(Objects::nonNull).toList());
    lookup.field().ifPresent(fields::add);
    return lookup;
  }

  private void emit(String tag, TemplatePart part) {
    qute.append(tag.formatted("scope." + TextTemplate.PART + parts.size()));
    parts.add(part);
  }

  /** The path in {@code (helper path)}, or null if the expression is something else. */
  private static @Nullable String argumentOf(String helper, String expression) {
    Matcher call = Pattern.compile("\\(\\s*" + helper + "\\s(.*)\\)").matcher(expression);
    return call.matches() ? call.group(1).strip() : null;
  }
}
