package io.pgreflex.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.jboss.logging.Logger;

/** Maps an input's fields to columns by its first line. COPY itself ignores the header. */
final class CopyHeader {
  /** How many bytes of an input are examined. */
  static final int LIMIT = 256 * 1024;

  private static final Logger LOG = Logger.getLogger(CopyHeader.class);

  private CopyHeader() {}

  /**
   * The table with its columns in the order of the input that begins with {@code start}.
   *
   * @param skipsOtherNames whether a header that does not name the columns may be loaded by
   *     position
   */
  static CopyTarget arrange(
      CopyTarget table, byte[] start, CopyOptions options, boolean skipsOtherNames) {
    List<String> fields = firstLine(new String(start, UTF_8), options);
    if (fields.isEmpty()) {
      if (options.hasHeader()) {
        throw Fault.data("it is empty, without even a header.", "Check what wrote it.");
      }
      return table;
    }
    if (table.columns().size() > 1) {
      TextInput.checkFirstLine(fields, options.delimiter() != null);
    }
    boolean namesColumns = fields.stream().allMatch(field -> table.column(field) != null);
    if (options.header() == null && namesColumns) {
      throw Fault.data(
          "its first line names the table's columns.",
          "Set header (--header), or set it to false (--no-header) to load that line.");
    }
    if (options.hasHeader() && namesColumns) {
      return table.only(fields, FailureCode.BAD_DATA);
    }
    if (options.hasHeader() && options.columns() == null) {
      if (!skipsOtherNames && fields.size() <= table.columns().size()) {
        throw askForColumns(table, fields);
      }
      checkPositions(table, fields);
    }
    return table;
  }

  /** The suggestion gives each unknown name the next column that no other name has taken. */
  private static Fault askForColumns(CopyTarget table, List<String> fields) {
    List<CopyTarget.Field> named = fields.stream().map(table::column).toList();
    Iterator<CopyTarget.Field> rest =
        table.columns().stream().filter(c -> !named.contains(c)).iterator();
    String columns =
        named.stream().map(c -> (c == null ? rest.next() : c).name()).collect(joining(","));
    String remedy =
        "Say which column each field goes to, in the file's order. Check the order of --columns '%s' and set it. If there is no header, leave out --header.";
    return Fault.data(mismatch(table, fields), remedy.formatted(columns));
  }

  private static String mismatch(CopyTarget table, List<String> fields) {
    return "its header has %.200s, but the columns of %s are %s."
        .formatted(unknown(table, fields), table.name(), table.names());
  }

  private static String unknown(CopyTarget table, List<String> fields) {
    return fields.stream()
        .filter(field -> table.column(field) == null)
        .limit(5)
        .collect(joining("\", \"", "\"", "\""));
  }

  /** Other names are skipped, unless something speaks against going by position. */
  private static void checkPositions(CopyTarget table, List<String> fields) {
    boolean fits = fields.size() == table.columns().size();
    for (int i = 0; fits && i < fields.size(); i++) {
      CopyTarget.Field named = table.column(fields.get(i));
      boolean looksLikeData = fields.get(i).matches("\\s*|-?\\d.*");
      fits = named == null ? !looksLikeData : named.equals(table.columns().get(i));
    }
    if (!fits) {
      throw Fault.data(
          mismatch(table, fields),
          "Make the header the first line and correct its names, or list the table's columns in the input's order in columns. If there is no header, do not set header.");
    }
    LOG.warnf(
        "The header has %s, which %s has not, so the fields are loaded by position into %s.",
        unknown(table, fields), table.name(), table.names());
  }

  private static List<String> firstLine(String text, CopyOptions options) {
    CSVFormat.Builder format = CSVFormat.DEFAULT.builder().setDelimiter(options.delimiterChar());
    format.setQuote(options.isCsv() ? Character.valueOf(options.quoteChar()) : null);
    // The scanner refuses what is malformed, and knows the line.
    format.setLenientEof(true).setTrailingData(true);
    try (CSVParser parser = CSVParser.parse(text, format.get())) {
      return parser.stream().findFirst().map(line -> line.toList()).orElse(List.of());
    } catch (IOException e) {
      throw TextInput.fault(e);
    }
  }
}
