package io.pgreflex.cli;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.admin.DeadLetterAdmin;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(name = "dead-letters", description = "Lists, shows, replays or discards dead letters.")
final class DeadLettersCommand extends AdminCommand implements Callable<Integer> {
  enum Action {
    LIST,
    SHOW,
    REPLAY,
    DISCARD
  }

  @Mixin private JsonOption json;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "ACTION",
      description = "list (the default), show, replay or discard.")
  private Action action = Action.LIST;

  @Parameters(index = "1..*", paramLabel = "ID", description = "The letters, as listed.")
  private List<Long> ids = new ArrayList<>();

  @Option(names = "--all", description = "Replay or discard every letter, or all of --reaction.")
  private boolean all;

  @Option(names = "--reaction", paramLabel = "ID", description = "Only this reaction's or query's.")
  private @Nullable String reaction;

  @Option(names = "--source", paramLabel = "ID", description = "Only those from this source.")
  private @Nullable String source;

  @Option(names = "--force", description = "Replay even a letter whose key has moved on.")
  private boolean force;

  @Option(names = "--limit", paramLabel = "N", description = "List at most N (${DEFAULT-VALUE}).")
  private int limit = 100;

  @Override
  public Integer call() {
    checkChoice();
    PrintWriter out = out();
    DeadLetterAdmin letters = admin().letters(ids, reaction, source);
    switch (action) {
      case LIST -> list(letters, out);
      case SHOW -> show(letters.show(), out);
      case DISCARD -> out.println("Discarded: " + letters.discard() + ".");
      case REPLAY -> {
        DeadLetterAdmin.Outcome outcome = letters.replay(force);
        out.println(
            outcome.report().isEmpty() ? "There is none." : String.join("\n", outcome.report()));
        return outcome.complete() ? ExitCode.OK : ExitCode.SOFTWARE;
      }
    }
    return ExitCode.OK;
  }

  private void list(DeadLetterAdmin letters, PrintWriter out) {
    List<DeadLetterAdmin.Summary> found = letters.list(limit);
    json.print(out, found, "There are no dead letters.");
    if (found.size() == limit && !json.json()) {
      out.println("These are the oldest " + limit + ". See more with --limit.");
    }
  }

  private void show(List<DeadLetterAdmin.Detail> letters, PrintWriter out) {
    if (json.json()) {
      json.print(out, letters, "");
      return;
    }
    for (DeadLetterAdmin.Detail each : letters) {
      json.print(out, List.of(each.letter()), "");
      out.printf("%nevent   %s, committed at %s%n", each.eventId(), each.committedAt());
      out.printf("before  %s%n", requireNonNullElse(each.before(), "-"));
      out.printf("after   %s%n%n", requireNonNullElse(each.after(), "-"));
    }
  }

  private void checkChoice() {
    if (limit < 1) {
      throw new ParameterException(spec.commandLine(), "--limit must be at least 1.");
    }
    if (action == Action.SHOW ? ids.isEmpty() : action != Action.LIST && ids.isEmpty() != all) {
      throw new ParameterException(
          spec.commandLine(),
          action == Action.SHOW ? "Give the letters' ids." : "Give either ids or --all.");
    }
  }
}
