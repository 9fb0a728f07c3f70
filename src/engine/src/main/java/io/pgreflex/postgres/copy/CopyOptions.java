package io.pgreflex.postgres.copy;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAlias;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.Sql;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a load reads its input.
 *
 * @param columns the table's columns in the order of the input, with commas between them
 * @param header whether the first line names the columns. If it is left out, a first line that does
 *     name them is refused
 * @param nullText the text that stands for NULL
 * @param dateOrder how to read a date such as 01/02/03, which is otherwise refused
 */
public record CopyOptions(
    @Nullable String columns,
    @Nullable Format format,
    @Nullable Boolean header,
    @Nullable String delimiter,
    @JsonAlias("null") @Nullable String nullText,
    @Nullable String quote,
    @Nullable String escape,
    @Nullable String encoding,
    @Nullable DateOrder dateOrder) {
  public enum Format {
    CSV,
    TEXT,
    BINARY
  }

  public enum DateOrder {
    DMY,
    MDY,
    YMD
  }

  public CopyOptions {
    delimiter = TextInput.character(delimiter, "delimiter");
    quote = TextInput.character(quote, "quote");
    escape = TextInput.character(escape, "escape");
    var unused = TextInput.charset(encoding);
    if (format != null && format != Format.CSV && (quote != null || escape != null)) {
      throw new BadSetting("quote and escape are only for the format csv.", "format");
    }
    if (format == Format.BINARY
        && (Boolean.TRUE.equals(header)
            || Stream.of(delimiter, nullText, encoding).anyMatch(Objects::nonNull))) {
      throw new BadSetting(
          "The format binary has no header, delimiter, null or encoding.", "format");
    }
    if (requireNonNullElse(delimiter, ",").equals(requireNonNullElse(quote, "\""))) {
      throw new BadSetting("The delimiter and the quote must differ.", "delimiter");
    }
  }

  /** From texts under the components' names, as in a URI. Other keys are left to the caller. */
  public static CopyOptions of(Map<String, String> texts) {
    return new CopyOptions(
        texts.get("columns"),
        choose(texts, "format", Format.values()),
        choose(texts, "header", new Boolean[] {true, false}),
        texts.get("delimiter"),
        texts.get("null"),
        texts.get("quote"),
        texts.get("escape"),
        texts.get("encoding"),
        choose(texts, "dateOrder", DateOrder.values()));
  }

  boolean isCsv() {
    return format == null || format == Format.CSV;
  }

  boolean hasHeader() {
    return Boolean.TRUE.equals(header);
  }

  char delimiterChar() {
    return requireNonNullElse(delimiter, isCsv() ? "," : "\t").charAt(0);
  }

  char quoteChar() {
    return requireNonNullElse(quote, "\"").charAt(0);
  }

  char escapeChar() {
    return escape == null ? quoteChar() : escape.charAt(0);
  }

  /** The options for the text that {@link CopyTextWriter} writes. */
  CopyOptions forRows() {
    return new CopyOptions(columns, Format.TEXT, false, null, null, null, null, null, dateOrder);
  }

  /** The options of the COPY statement. The header and the encoding never reach the server. */
  String sql() {
    StringBuilder sql = new StringBuilder("FORMAT " + requireNonNullElse(format, Format.CSV));
    BiConsumer<String, @Nullable String> add =
        (name, value) -> sql.append(value == null ? "" : ", " + name + " " + Sql.literal(value));
    add.accept("DELIMITER", delimiter);
    add.accept("NULL", nullText);
    add.accept("QUOTE", quote);
    add.accept("ESCAPE", escape);
    return sql.toString();
  }

  private static <T> @Nullable T choose(Map<String, String> texts, String key, T[] choices) {
    String text = texts.get(key);
    for (T choice : choices) {
      if (choice.toString().equalsIgnoreCase(text)) {
        return choice;
      }
    }
    if (text != null) {
      String names = Arrays.toString(choices).toLowerCase(Locale.ROOT);
      throw new BadSetting("%s must be one of %s, not %s.".formatted(key, names, text), key);
    }
    return null;
  }
}
