package io.pgreflex.source.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.copy.TextInput;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The rows of a file, each with as many fields as there are names. */
final class CsvFile implements AutoCloseable {
  private static final int MAX_ROW_CHARS = 8 << 20;

  private final CsvSettings settings;
  private final CRC32C checksum = new CRC32C();
  private final InputStream raw;
  private final CSVParser parser;
  private final Iterator<CSVRecord> records;
  private final List<String> names;
  private long chars;
  private long charsBeforeRow;
  private long line;

  static CsvFile open(CsvSettings settings) {
    try {
      InputStream raw = Files.newInputStream(settings.path());
      try {
        return new CsvFile(settings, raw);
      } catch (IOException | Fault e) {
        raw.close();
        throw e;
      }
    } catch (IOException e) {
      throw TextInput.fault(e).in(settings.path().toString());
    }
  }

  private CsvFile(CsvSettings settings, InputStream raw) throws IOException {
    this.settings = settings;
    this.raw = raw;
    InputStream text = TextInput.text(new CheckedInputStream(raw, checksum), settings.encoding());
    CSVFormat format =
        CSVFormat.Builder.create(CSVFormat.DEFAULT)
            .setDelimiter(requireNonNullElse(settings.delimiter(), ","))
            .setQuote(requireNonNullElse(settings.quote(), "\"").charAt(0))
            .setNullString(settings.nullText())
            // This mode tells an empty field from a quoted empty one.
            .setQuoteMode(QuoteMode.ALL_NON_NULL)
            .setIgnoreEmptyLines(false)
            .get();
    Reader reader = new RowLimitReader(new InputStreamReader(text, UTF_8.newDecoder()));
    parser = CSVParser.parse(reader, format);
    records = parser.iterator();
    names = readNames();
  }

  List<String> names() {
    return names;
  }

  /** The next row, or null at the end. In a single column an empty line is a null. */
  @Nullable CSVRecord next() {
    CSVRecord row = read(names.size() > 1);
    if (row != null && row.size() != names.size()) {
      throw refusal(
          "it has %d fields, but there are %d names: %.200s."
              .formatted(row.size(), names.size(), String.join(", ", names)),
          "Quote values that hold the delimiter, and remove any title above the header and notes below the rows.");
    }
    boolean needsValue = row != null && row.size() > 1 && settings.nullText() == null;
    if (needsValue && Stream.of(requireNonNull(row).values()).allMatch(Objects::isNull)) {
      throw TextInput.onlyDelimiters().in(settings.path() + ", line " + line);
    }
    return row;
  }

  /** Where the last row started. */
  long line() {
    return line;
  }

  /** How many characters have been read. */
  long chars() {
    return chars;
  }

  /** Identifies the file's content, once all rows have been read. */
  String fingerprint() {
    return Long.toHexString(checksum.getValue()) + "-" + chars;
  }

  @Override
  public void close() {
    try {
      raw.close();
    } catch (IOException e) {
      throw TextInput.fault(e).in(settings.path().toString());
    }
  }

  private List<String> readNames() {
    CSVRecord header = Boolean.FALSE.equals(settings.header()) ? null : read(true);
    Stream<String> given =
        settings.columns() != null
            ? Stream.of(settings.columns().split(",", -1))
            : header == null ? Stream.empty() : header.stream();
    List<String> found = given.map(name -> requireNonNullElse(name, "")).toList();
    try {
      TextInput.checkFirstLine(found, settings.delimiter() != null || settings.columns() != null);
      found = found.stream().map(String::strip).toList();
    } catch (Fault e) {
      throw e.in(settings.path().toString());
    }
    if (found.contains("") || Set.copyOf(found).size() < found.size()) {
      throw refusal(
          "a name is empty or repeated in: %.200s.".formatted(String.join(", ", found)),
          "Make the header the first line, or name the fields in columns.");
    }
    return found;
  }

  private @Nullable CSVRecord read(boolean skipsEmptyLines) {
    try {
      while (true) {
        line = parser.getCurrentLineNumber() + 1;
        charsBeforeRow = chars;
        CSVRecord row = records.hasNext() ? records.next() : null;
        if (row == null || !skipsEmptyLines || row.size() > 1 || !StringUtils.isBlank(row.get(0))) {
          return row;
        }
      }
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        throw refusal(
            "a quote is never closed, or text follows it.",
            "Double the quotes inside a value, or set delimiter or quote to what the file uses.");
      }
      throw TextInput.fault(requireNonNull(e.getCause())).in(settings.path().toString());
    }
  }

  private Fault refusal(String problem, String remedy) {
    return Fault.data(problem, remedy).in(settings.path() + ", line " + line);
  }

  /** Stops a quote that is never closed from pulling the rest of the file into memory. */
  private final class RowLimitReader extends FilterReader {
    RowLimitReader(Reader in) {
      super(in);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      int count = super.read(buffer, offset, length);
      chars += Math.max(count, 0);
      if (chars - charsBeforeRow > MAX_ROW_CHARS) {
        throw refusal("the row is longer than 8 MB.", "Look for a quote that is never closed.");
      }
      return count;
    }
  }
}
