package io.pgreflex.cli;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(name = "replay", description = "Delivers an outbox's events to one reaction again.")
final class ReplayCommand extends AdminCommand implements Runnable {
  @Parameters(paramLabel = "REACTION", description = "The id of the reaction.")
  private String reaction;

  @Option(
      names = "--since",
      required = true,
      paramLabel = "TIME",
      converter = Time.class,
      description = "From this time of commit on, such as 2026-03-01T09:00Z.")
  private Instant since = Instant.EPOCH;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = Time.class,
      description = "Up to this time. Default: now.")
  private Instant until = Instant.MAX;

  @Override
  public void run() {
    admin().replayOutbox(reaction, since, until).forEach(out()::println);
  }

  static final class Time implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      try {
        return OffsetDateTime.parse(text).toInstant();
      } catch (DateTimeParseException e) {
        throw new TypeConversionException(
            "write a time with its offset, such as 2026-03-01T09:00Z or 2026-03-01T10:00:30+01:00");
      }
    }
  }
}
