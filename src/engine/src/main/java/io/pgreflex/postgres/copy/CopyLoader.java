package io.pgreflex.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.copy.CopyOptions.Format;
import io.pgreflex.value.ValueText;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Loads one table, in constant memory. Each load is one COPY, so it is all or nothing, and is part
 * of the session's transaction if one is open. Each returns the number of rows, or throws a {@link
 * Fault} that names the line and the column.
 */
public final class CopyLoader {
  private static final int CHUNK = 64 * 1024;
  // Only the shape of the server's context is relied on, since its words may be translated.
  private static final Pattern CONTEXT =
      Pattern.compile("(?m)^COPY .*?, \\S+ (\\d+)(?:, \\S+ ([^:\n]+))?");
  private static final Map<String, String> REMEDIES =
      Map.of(
          "22021", TextInput.NAME_THE_ENCODING,
          "22P04", "Check the line against the table's columns, and format, delimiter and columns.",
          "22P02", "Correct the value. If it stands for no value, set null to it.");

  private final Session session;
  private final String table;
  private final CopyOptions options;
  private boolean skipsOtherNames = true;

  /**
   * @param session with its settings pinned
   * @param table as SQL spells it, such as {@code staging.invoices}
   */
  public CopyLoader(Session session, String table, CopyOptions options) {
    this.session = session;
    this.table = table;
    this.options = options;
  }

  /**
   * Refuses a header that does not name the columns. The command does this, since its user can give
   * --columns, whereas a workflow's step skips such a header.
   */
  public CopyLoader refusingOtherNames() {
    skipsOtherNames = false;
    return this;
  }

  /** The file may be packed with gzip. */
  public long file(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return stream(in, file.toString());
    } catch (IOException e) {
      throw TextInput.fault(e).in(file.toString());
    }
  }

  /** Text has no encoding, so that option does not apply. */
  public long text(String body) {
    return load(new ByteArrayInputStream(body.getBytes(UTF_8)), null, "The body");
  }

  /** Errors call the input by the given name. */
  public long stream(InputStream in, String name) {
    return load(in, options.encoding(), name);
  }

  /**
   * @param rows each a Map by column name or a List by position, of null, text or what {@link
   *     ValueText#parse} gives
   */
  public long rows(Iterable<?> rows) {
    Iterator<?> rest = rows.iterator();
    if (!rest.hasNext()) {
      return 0;
    }
    Object first = rest.next();
    CopyTextWriter writer = new CopyTextWriter(CopyTarget.find(session, table), options, first);
    IOBiConsumer<CopyScanner, OutputStream> lines =
        (scanner, out) -> {
          for (Object row = first; ; row = rest.next()) {
            byte[] line = writer.encode(row);
            out.write(line, 0, scanner.scan(line, line.length));
            if (!rest.hasNext()) {
              break;
            }
          }
          writer.finish();
        };
    return copy(writer.table(), options.forRows(), "Row ", lines);
  }

  private long load(InputStream raw, @Nullable String encoding, String name) {
    CopyTarget listed = CopyTarget.find(session, table).only(options.columns());

    try {
      if (options.format() == Format.BINARY) {
        InputStream in = TextInput.unpacked(raw);
        return copy(listed, options, name + ", row ", (scanner, out) -> in.transferTo(out));
      }
      InputStream in = new BufferedInputStream(TextInput.text(raw, encoding));
      CopyTarget arranged = arrange(listed, TextInput.peek(in, CopyHeader.LIMIT), name);
      return copy(
          arranged, options, name + ", line ", (scanner, out) -> transfer(in, scanner, out));
    } catch (IOException e) {
      throw TextInput.fault(e).in(name);
    } catch (UncheckedIOException e) {
      throw TextInput.fault(requireNonNull(e.getCause())).in(name);
    }
  }

  private CopyTarget arrange(CopyTarget listed, byte[] start, String name) {
    try {
      return CopyHeader.arrange(listed, start, options, skipsOtherNames);
    } catch (Fault e) {
      throw e.in(name);
    }
  }

  private static void transfer(InputStream in, CopyScanner scanner, OutputStream out)
      throws IOException {
    byte[] chunk = new byte[CHUNK];
    for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
      out.write(chunk, 0, scanner.scan(chunk, length));
    }
    scanner.finish();
  }

  private long copy(
      CopyTarget target,
      CopyOptions format,
      String unit,
      IOBiConsumer<CopyScanner, OutputStream> writer) {
    CopyScanner scanner = new CopyScanner(target, format);
    String sql = target.copySql(format);
    if (format.dateOrder() != null) {
      // One simple query is one transaction, so a failure takes the setting back too.
      sql = "SET LOCAL DateStyle = 'ISO, %s'; %s".formatted(format.dateOrder(), sql);
    }
    try {
      UnaryOperator<String> place = context -> place(context, unit, scanner);
      long rows = session.copyIn(sql, out -> Uncheck.accept(writer, scanner, out), place);
      if (format.dateOrder() != null) {
        session.script(Session.pin(true));
      }
      return rows;
    } catch (CopyScanner.Malformed e) {
      throw e.fault.in(unit + scanner.place());
    } catch (Fault e) {
      String remedy = REMEDIES.getOrDefault(e.sqlState(), e.remedy());
      throw new Fault(e.code(), e.problem(), remedy, e.sqlState());
    }
  }

  private static String place(String context, String unit, CopyScanner scanner) {
    Matcher found = CONTEXT.matcher(context);
    if (!found.find()) {
      return "";
    }
    String column = found.group(2) == null ? "" : ", column " + found.group(2);
    return unit + scanner.lineOf(Long.parseLong(found.group(1))) + column;
  }
}
