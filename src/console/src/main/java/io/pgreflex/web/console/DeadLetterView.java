package io.pgreflex.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.host.admin.DeadLetterAdmin;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;

/** A dead letter, with what can be done about it. */
record DeadLetterView(
    DeadLetterAdmin.Summary summary,
    String url,
    String ownerUrl,
    Severity severity,
    String parked,
    String advice,
    List<PageAction> actions) {
  static DeadLetterView of(DeadLetterAdmin.Summary letter, EntryOverview overview) {
    String chosen = "?id=" + letter.id() + "&source=" + URLEncoder.encode(letter.source(), UTF_8);
    boolean ofQuery = overview.isQuery(letter.reaction());
    List<PageAction> actions = new ArrayList<>();
    String replay = DeadLetterPages.PATH + "/replay" + chosen;
    if (letter.state().equals("overtaken") && !ofQuery) {
      String question =
          "Its row has changed since. A replay undoes those later changes at the target.";
      actions.add(PageAction.confirmed("Replay anyway", replay + "&force=true", question));
    } else if (!ofQuery && !letter.state().equals("waiting")) {
      actions.add(PageAction.button("Replay", replay));
    }
    String loss = "Dead letter " + letter.id() + " is deleted, and its event is never delivered.";
    actions.add(PageAction.confirmed("Discard", DeadLetterPages.PATH + "/discard" + chosen, loss));
    return new DeadLetterView(
        letter,
        DeadLetterPages.PATH + "/letter" + chosen,
        (ofQuery ? "/console/queries/" : "/console/reactions/") + letter.reaction(),
        switch (letter.state()) {
          case "failed" -> Severity.BAD;
          case "waiting" -> Severity.IDLE;
          default -> Severity.WARN;
        },
        FigureText.since(letter.parkedAt()) + " ago",
        ofQuery ? "Correct the row, and it returns to the result." : advice(letter.state()),
        actions);
  }

  private static String advice(String state) {
    return switch (state) {
      case "failed" ->
          "Fix the cause and replay it, or discard it. Later changes of its row wait until then.";
      case "waiting" -> "Deal with the earlier letter of its row. This one then follows by itself.";
      case "overtaken" -> "Discard it, most likely: its row has changed since.";
      default -> "Fix the cause and replay it, or discard it. Later changes of its row go on.";
    };
  }
}
