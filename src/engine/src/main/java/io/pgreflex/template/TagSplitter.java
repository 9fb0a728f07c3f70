package io.pgreflex.template;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a template into text and tags. In SQL, braces within quotes and comments are text. */
final class TagSplitter {
  private static final Pattern TAG =
      Pattern.compile(
          "\\{\\{(?<trimBefore>~)?(?:!--.*?--|!.*?|\\{(?<raw>[^{}]*+)}|(?<body>[^{}]*?))"
              + "(?<trimAfter>~\\}\\}\\s*+|\\}\\})",
          Pattern.DOTALL);
  // Matches only what is clearly meant as a tag, since '{{a}}' is also an array literal.
  private static final Pattern QUOTED_TAG =
      Pattern.compile(
          "\\{\\{~?\\s*(?:(?:param|json|#if|#unless|#each|#with)\\s|@|\\.\\./|(?:this|%s)[.\\s]*+(?:(?<=\\.)|}}))"
              .formatted(String.join("|", EventValue.KEYS)));

  private final String source;
  private final boolean sql;
  private final QuteTranslator translator;
  private final StringBuilder text = new StringBuilder();
  private int at;

  private TagSplitter(String source, boolean sql, QuteTranslator translator) {
    this.source = source;
    this.sql = sql;
    this.translator = translator;
  }

  static void scan(String source, boolean sql, QuteTranslator translator) {
    TagSplitter tags = new TagSplitter(source, sql, translator);
    try {
      while (tags.at < source.length()) {
        tags.step();
      }
      translator.text(tags.text.toString());
    } catch (TemplateException e) {
      throw e.at(source, tags.at);
    }
  }

  private void step() {
    if (source.startsWith("{{", at)) {
      tag();
    } else if (sql) {
      copySql();
    } else if (source.startsWith("\\{{", at)) {
      text.append("{{");
      at += "\\{{".length();
    } else {
      text.append(source.charAt(at++));
    }
  }

  private void tag() {
    Matcher tag = TAG.matcher(source).region(at, source.length());
    if (!tag.lookingAt()) {
      throw new TemplateException("This {{ has no }} to close it.");
    }
    String before = text.toString();
    translator.text(tag.group("trimBefore") == null ? before : before.stripTrailing());
    text.setLength(0);
    String body = tag.group("raw") == null ? tag.group("body") : tag.group("raw");
    if (body != null) {
      translator.tag(body.strip(), at);
    }
    at = tag.end();
  }

  private void copySql() {
    int end = SqlTokens.end(source, at);
    Matcher tag = QUOTED_TAG.matcher(source).region(at, end);
    if (!SqlTokens.isComment(source, at) && tag.find()) {
      at = tag.start();
      throw new TemplateException(
          "A tag cannot stand inside SQL's quotes. {{param after.x}} needs none; to build a text,"
              + " write 'id ' || {{param after.x}}.");
    }
    text.append(source, at, end);
    at = end;
  }
}
