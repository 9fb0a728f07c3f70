package io.pgreflex.reaction.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.template.Routes;
import io.pgreflex.template.TemplateException;
import io.pgreflex.template.TextTemplate;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Prints a line for each change: its template's text, or without a template the event as JSON.
 *
 * @param unbuffered the stream that {@code out} writes to
 */
record LogReaction(Routes<TextTemplate> routes, PrintStream out, OutputStream unbuffered)
    implements Reaction {
  private static final TextTemplate WHOLE_EVENT = TextTemplate.compile("{{json this}}");
  // Characters that could end a line, control a terminal, or reorder the displayed text.
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

  @Override
  public void check(Relation followed) {
    routes.templates(followed).forEach(template -> template.check(followed));
  }

  @Override
  public Sink open(CheckpointOwner owner) {
    routes.warnOfUnusedRoutes();
    return (events, more) -> print(events);
  }

  private void print(List<Event> events) throws Rejection {
    StringBuilder lines = new StringBuilder();
    for (int i = 0; i < events.size(); i++) {
      try {
        append(events.get(i), lines);
      } catch (TemplateException e) {
        flush(lines);
        throw Rejection.passOver(i, e.getMessage());
      }
    }
    flush(lines);
  }

  private void append(Event event, StringBuilder lines) {
    Relation relation = event.relation();
    boolean routed =
        routes.mentions(relation, event.operation()) || !routes.allowsUnrouted(relation);
    TextTemplate template = routed ? routes.resolve(relation, event.operation()) : WHOLE_EVENT;
    if (template != null) {
      String text = template.render(event, LogReaction::printable);
      lines.append(text).append(text.endsWith("\n") ? "" : "\n");
    }
  }

  /** One write, so that the lines of concurrent sinks do not mix. */
  private void flush(StringBuilder lines) {
    byte[] bytes = lines.toString().getBytes(UTF_8);
    // A PrintStream's error flag is never cleared, so after a failure it cannot report another.
    if (out.checkError()) {
      try {
        unbuffered.write(bytes);
      } catch (IOException e) {
        throw unwritable();
      }
    } else {
      out.writeBytes(bytes);
      if (out.checkError()) {
        throw unwritable();
      }
    }
  }

  private static Fault unwritable() {
    return Fault.outage("Standard output is closed or full.");
  }

  /** Escapes as JSON does, so that JSON stays valid and keeps its meaning. */
  private static String printable(String value) {
    return UNPRINTABLE
        .matcher(value)
        .replaceAll(found -> "\\\\u" + HexFormat.of().toHexDigits(found.group().charAt(0)));
  }
}
