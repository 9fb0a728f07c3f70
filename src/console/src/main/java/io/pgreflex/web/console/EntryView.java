package io.pgreflex.web.console;

import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.monitor.EntryMetrics;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URLEncoder;

/** A source, query or reaction, with how it is doing. Its public methods are for templates. */
record EntryView(DefinitionView entry, EntryMetrics reading) {
  /** The type of a source that feeds one query from several, and takes no orders itself. */
  static final String READER = "join";

  private static final double BEHIND_SECONDS = 60;

  public String id() {
    return entry.id();
  }

  public String url() {
    // The id of a workflow's source has a slash.
    return "/console/" + entry.category().plural() + "/" + URLEncoder.encode(id(), UTF_8);
  }

  public String lettersUrl() {
    return "/console/dead-letters?owner=" + id();
  }

  public String kind() {
    return entry.category().toString();
  }

  public String type() {
    return is(DefinitionCategory.QUERY) ? "continuous query" : entry.kind();
  }

  public String state() {
    return reading.state();
  }

  public Severity tone() {
    return switch (reading.health()) {
      case FAILING -> Severity.BAD;
      case WARNING -> Severity.WARN;
      case GOOD -> isBehind() ? Severity.WARN : Severity.GOOD;
      case IDLE -> isPaused() ? Severity.WARN : Severity.IDLE;
    };
  }

  /** Its rate, and the one other figure that matters most. */
  public String pulse() {
    String rate = reading.standby() ? "–" : FigureText.rate(rate());
    if (lag() >= 1) {
      return rate + " · " + FigureText.seconds(lag()) + " behind";
    }
    if (letters() > 0) {
      return rate + " · " + FigureText.count(letters()) + " dead";
    }
    return rate;
  }

  public String letterCount() {
    return FigureText.count(letters());
  }

  boolean is(DefinitionCategory category) {
    return entry.category() == category;
  }

  boolean canResync() {
    return !is(DefinitionCategory.QUERY) && !type().equals(READER);
  }

  boolean isPaused() {
    return state().equals("paused");
  }

  boolean isBehind() {
    return state().equals("running") && lag() >= BEHIND_SECONDS;
  }

  double rate() {
    return reading.traffic().perSecond();
  }

  double lag() {
    return requireNonNullElse(reading.lagSeconds(), 0.0);
  }

  long letters() {
    return requireNonNullElse(reading.deadLetters(), 0L);
  }

  long backlog() {
    return reading.backlog() == null ? 0 : reading.backlog().events();
  }

  PageAction pauseOrResume() {
    return isPaused()
        ? PageAction.button("Resume", url() + "/resume")
        : PageAction.button("Pause", url() + "/pause");
  }

  PageAction resync() {
    return PageAction.risky(
        "Resync",
        url() + "/resync",
        is(DefinitionCategory.SOURCE)
            ? "The tables of %s are read again, which loads its server. Followers of its queries receive the difference. Changes that were missed in a gap stay missed by the others."
                .formatted(id())
            : "Reaction %s starts as if it were new. Its backlog and its dead letters are deleted."
                .formatted(id()));
  }

  PageAction acknowledge() {
    return PageAction.risky(
        "Acknowledge",
        url() + "/acknowledge",
        "Reaction %s no longer shows that it has missed changes. Its target stays as it is."
            .formatted(id()));
  }

  PageAction delete() {
    String loss =
        switch (entry.category()) {
          case SOURCE ->
              "the slot and the publications that it made, and the changes that wait there";
          case REACTION -> "its checkpoint, its backlog and its dead letters";
          default -> "its result";
        };
    return PageAction.risky(
        "Delete",
        url() + "/delete",
        "This deletes the %s %s, with %s.".formatted(kind(), id(), loss));
  }
}
