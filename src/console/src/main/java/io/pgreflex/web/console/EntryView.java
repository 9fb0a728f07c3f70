package io.pgreflex.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.monitor.EntryMetrics;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A source, query or reaction, with how it is doing. Its public methods are for templates. */
record EntryView(DefinitionView definition, EntryMetrics metrics) {
  record PastError(String problem, String remedy, String when) {}

  /** The type of a source that reads several for one query. It cannot be paused or resynced. */
  static final String JOIN_READER = "join";

  private static final double BEHIND_SECONDS = 60;

  public String id() {
    return definition.id();
  }

  public String url() {
    // The id of a workflow's source has a slash.
    return "/console/" + definition.category().plural() + "/" + URLEncoder.encode(id(), UTF_8);
  }

  public String deadLettersUrl() {
    return "/console/dead-letters?owner=" + id();
  }

  public String kind() {
    return definition.category().toString();
  }

  public String type() {
    return is(DefinitionCategory.QUERY) ? "continuous query" : definition.kind();
  }

  public String state() {
    return metrics.state();
  }

  public Severity severity() {
    return switch (metrics.health()) {
      case FAILING -> Severity.BAD;
      case WARNING -> Severity.WARN;
      case GOOD -> isBehind() ? Severity.WARN : Severity.GOOD;
      case IDLE -> isPaused() ? Severity.WARN : Severity.IDLE;
    };
  }

  /** The rate, followed by the lag or the dead letters if there are any. */
  public String activity() {
    String rate = standby() ? FigureText.UNKNOWN : FigureText.rate(rate());
    if (lag() >= 1) {
      return rate + " · " + FigureText.seconds(lag()) + " behind";
    }
    if (deadLetters() > 0) {
      return rate + " · " + FigureText.count(deadLetters()) + " dead";
    }
    return rate;
  }

  public String deadLetterCount() {
    return FigureText.count(deadLetters());
  }

  public boolean standby() {
    return metrics.standby();
  }

  public String about() {
    String ofKind = is(DefinitionCategory.QUERY) ? "" : " of kind " + type();
    return StringUtils.capitalize(kind()) + ofKind + ".";
  }

  /** Empty while the entry is failing, since its alert then has the detail. */
  public String detail() {
    return isFailing() ? "" : metrics.detail();
  }

  public @Nullable PastError pastError() {
    EntryMetrics.LastError error = metrics.lastError();
    if (error == null || isFailing()) {
      return null;
    }
    Instant at = error.at();
    String when = at == null ? "" : FigureText.since(at) + " ago, " + FigureText.date(at);
    return new PastError(error.problem(), error.remedy(), when);
  }

  public @Nullable ReadingView reading() {
    return ReadingView.of(this);
  }

  public List<PageAction> actions() {
    return Stream.of(
            type().equals(JOIN_READER) ? null : pauseOrResume(),
            is(DefinitionCategory.REACTION) && metrics.reading() == null ? backfill() : null,
            canResync() ? resync() : null,
            definition.editable() ? delete() : null)
        .filter(Objects::nonNull)
        .toList();
  }

  boolean is(DefinitionCategory category) {
    return definition.category() == category;
  }

  boolean canResync() {
    return !is(DefinitionCategory.QUERY) && !type().equals(JOIN_READER);
  }

  boolean isFailing() {
    return severity() == Severity.BAD;
  }

  boolean isPaused() {
    return state().equals("paused");
  }

  boolean isBehind() {
    return state().equals("running") && lag() >= BEHIND_SECONDS;
  }

  double rate() {
    return metrics.traffic().perSecond();
  }

  double lag() {
    return requireNonNullElse(metrics.lagSeconds(), 0.0);
  }

  long deadLetters() {
    return requireNonNullElse(metrics.deadLetters(), 0L);
  }

  long backlog() {
    return metrics.backlog() == null ? 0 : metrics.backlog().events();
  }

  PageAction pauseOrResume() {
    return isPaused()
        ? PageAction.button("Resume", url() + "/resume")
        : PageAction.button("Pause", url() + "/pause");
  }

  PageAction resync() {
    String question =
        is(DefinitionCategory.SOURCE)
            ? "The tables of %s are read again, which loads its server. Followers of its queries receive the difference. Changes that were missed in a gap stay missed by the others."
                .formatted(id())
            : "Reaction %s starts as if it were new. Its checkpoint, %s and %s are deleted. A backfill sends the rows again, and deletes nothing."
                .formatted(
                    id(),
                    FigureText.count(backlog(), "backlogged event"),
                    FigureText.count(deadLetters(), "dead letter"));
    return PageAction.confirmed("Resync", url() + "/resync", question);
  }

  PageAction acknowledge() {
    String question =
        "Reaction %s no longer shows that it has missed changes. Its target stays as it is.";
    return PageAction.confirmed("Acknowledge", url() + "/acknowledge", question.formatted(id()));
  }

  private PageAction backfill() {
    String question = "Reaction %s is sent all the rows of its tables and queries again.";
    return PageAction.confirmed("Backfill", url() + "/backfill/start", question.formatted(id()));
  }

  private PageAction delete() {
    String loss =
        switch (definition.category()) {
          case SOURCE ->
              "the slot and the publications that it made, and the changes that wait there";
          case REACTION -> "its checkpoint, its backlog and its dead letters";
          default -> "its result";
        };
    String question = "This deletes the %s %s, with %s.".formatted(kind(), id(), loss);
    return PageAction.confirmed("Delete", url() + "/delete", question);
  }
}
