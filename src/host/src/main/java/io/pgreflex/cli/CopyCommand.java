package io.pgreflex.cli;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.FileLoad;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "copy", description = "Loads a file into a table with COPY: all of it or nothing.")
final class CopyCommand implements Runnable {
  @Parameters(
      index = "0",
      paramLabel = "FILE",
      description = "It may be gzipped; - is standard input.")
  private Path file;

  @Parameters(index = "1", paramLabel = "TABLE", description = "Such as staging.invoices.")
  private String table;

  @Option(
      names = "--dsn",
      paramLabel = "DSN",
      description = "The database. Default: libpq's variables.")
  private @Nullable String dsn;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "Load only if no load had this id before.")
  private @Nullable String id;

  @Option(
      names = "--progress",
      negatable = true,
      description = "Show a bar. Default: on a terminal.")
  private @Nullable Boolean progress;

  @Spec private CommandSpec spec;

  private final Map<String, String> options = new HashMap<>();

  @Option(names = "--header", negatable = true, description = "The first line names the columns.")
  void header(boolean header) {
    options.put("header", String.valueOf(header));
  }

  @Option(
      names = "--columns",
      paramLabel = "A,B",
      description = "The columns, in the file's order.")
  void columns(String columns) {
    options.put("columns", columns);
  }

  @Option(names = "--format", paramLabel = "FORMAT", description = "csv (default), text or binary.")
  void format(String format) {
    options.put("format", format);
  }

  @Option(names = "--delimiter", paramLabel = "CHAR", description = "Such as ';' or tab.")
  void delimiter(String delimiter) {
    options.put("delimiter", delimiter);
  }

  @Option(names = "--null", paramLabel = "TEXT", description = "The text that stands for NULL.")
  void nullText(String text) {
    options.put("null", text);
  }

  @Option(names = "--quote", paramLabel = "CHAR", description = "Default: the double quote.")
  void quote(String quote) {
    options.put("quote", quote);
  }

  @Option(names = "--escape", paramLabel = "CHAR", description = "Default: the quote.")
  void escape(String escape) {
    options.put("escape", escape);
  }

  @Option(names = "--encoding", paramLabel = "NAME", description = "Default: UTF-8.")
  void encoding(String encoding) {
    options.put("encoding", encoding);
  }

  @Option(
      names = {"--date-order", "--dateOrder"},
      paramLabel = "ORDER",
      description = "dmy, mdy or ymd, for dates like 01/02/03.")
  void dateOrder(String order) {
    options.put("dateOrder", order);
  }

  @Override
  public void run() {
    FileLoad load = Admin.fileLoad(dsn, table, options);
    boolean shown = requireNonNullElse(progress, ProgressBar.hasTerminal());
    long size = file.toFile().length();
    Optional<FileLoad.Loaded> loaded;
    try (ProgressBar bar = new ProgressBar(spec.commandLine().getErr(), shown)) {
      loaded = load.run(file, id, bytes -> bar.draw(bytes, size, bytes / 1_000_000 + " MB"));
    }
    PrintWriter out = spec.commandLine().getOut();
    if (loaded.isEmpty()) {
      out.printf("A load with the id %s was made before, so nothing was loaded.%n", id);
    } else {
      double seconds = loaded.get().time().toMillis() / 1e3;
      out.printf(
          Locale.ROOT, "Loaded %d rows into %s in %.2f s.%n", loaded.get().rows(), table, seconds);
    }
  }
}
