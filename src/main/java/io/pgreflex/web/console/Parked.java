package io.pgreflex.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.host.Letters;
import io.pgreflex.host.defined.Category;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;

/** A dead letter, with what can be done about it. */
record Parked(
    long id,
    String url,
    String owner,
    String ownerUrl,
    String change,
    String state,
    Tone tone,
    String reason,
    String parked,
    String advice,
    List<Action> actions) {

  static Parked of(Letters.Summary letter, Board board) {
    String chosen = "?id=" + letter.id() + "&source=" + URLEncoder.encode(letter.source(), UTF_8);
    boolean ofQuery =
        board.all(Category.QUERY).stream().anyMatch(query -> query.id().equals(letter.reaction()));
    List<Action> actions = new ArrayList<>();
    String replay = LetterPages.PATH + "/replay" + chosen;
    if (letter.state().equals("overtaken") && !ofQuery) {
      String question =
          "Its row has changed since. A replay undoes those later changes at the target.";
      actions.add(Action.risky("Replay anyway", replay + "&force=true", question));
    } else if (!ofQuery && !letter.state().equals("waiting")) {
      actions.add(Action.button("Replay", replay));
    }
    actions.add(
        Action.risky(
            "Discard",
            LetterPages.PATH + "/discard" + chosen,
            "Dead letter %s is deleted, and its event is never delivered.".formatted(letter.id())));
    return new Parked(
        letter.id(),
        LetterPages.PATH + "/letter" + chosen,
        letter.reaction(),
        "/console/"
            + (ofQuery ? Category.QUERY : Category.REACTION).plural()
            + "/"
            + letter.reaction(),
        letter.change(),
        letter.state(),
        switch (letter.state()) {
          case "failed" -> Tone.BAD;
          case "waiting" -> Tone.IDLE;
          default -> Tone.WARN;
        },
        letter.reason(),
        Words.since(letter.parkedAt()) + " ago",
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
