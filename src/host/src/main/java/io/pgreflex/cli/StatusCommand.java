package io.pgreflex.cli;

import io.pgreflex.fault.MissedChangesMark;
import io.pgreflex.host.admin.StatusRow;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "status", description = "Shows how each source, query and reaction is doing.")
final class StatusCommand extends AdminCommand implements Runnable {
  /** A row with its figures written for people. The long texts follow the table. */
  record Brief(
      String kind,
      String id,
      String state,
      @Nullable String lag,
      @Nullable String retainedWal,
      @Nullable String backlog,
      @Nullable Long deadLetters) {}

  @Mixin private JsonOption json;

  @Override
  public void run() {
    PrintWriter out = out();
    List<StatusRow> rows = admin().status();
    List<?> shown = json.json() ? rows : rows.stream().map(StatusCommand::brief).toList();
    json.print(out, shown, "No host has run this config yet.");
    if (json.json()) {
      return;
    }
    for (StatusRow row : rows) {
      MissedChangesMark missed = row.missedChanges();
      if (missed != null) {
        out.printf(
            "%n%s has missed changes since %s. %s Correct its target, and run `pgreflex acknowledge %1$s`.%n",
            row.id(), missed.since(), plain(missed.cause()));
      }
      if (!row.detail().isEmpty()) {
        out.printf("%n%s: %s%n", row.id(), plain(row.detail()));
      }
      if (!row.lastError().isEmpty() && !row.lastError().equals(row.detail())) {
        out.printf("%n%s, last error: %s%n", row.id(), plain(row.lastError()));
      }
    }
  }

  private static Brief brief(StatusRow row) {
    Long events = row.backlogEvents();
    return new Brief(
        row.kind(),
        row.id(),
        row.missedChanges() == null ? row.state() : row.state() + ", missed changes",
        row.lagSeconds() == null ? null : String.format(Locale.ROOT, "%.1f s", row.lagSeconds()),
        size(row.retainedWalBytes()),
        events == null ? null : events == 0 ? "0" : events + " (" + size(row.backlogBytes()) + ")",
        row.deadLetters());
  }

  private static @Nullable String size(@Nullable Long bytes) {
    return bytes == null ? null : String.format(Locale.ROOT, "%.1f MB", bytes / 1024.0 / 1024);
  }

  private static String plain(String text) {
    return text.replaceAll("\\p{Cc}+", " ");
  }
}
