package io.pgreflex.web.console;

import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.pipeline.EntryStatus.ReadFigures;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The card that shows how far the reading of an entry's tables has come. */
record ReadingView(long done, long total, String text, List<PageAction> actions) {
  /** Null unless tables are being read for the entry. */
  static @Nullable ReadingView of(EntryView entry) {
    ReadFigures figures = entry.metrics().reading();
    if (figures == null) {
      return null;
    }
    long total = figures.rowsRead() + figures.rowsLeft();
    String text =
        FigureText.count(figures.rowsRead(), "row")
            + (figures.rowsLeft() == 0 ? "" : " of about " + FigureText.count(total))
            + (figures.secondsLeft() == null
                ? ""
                : ", " + FigureText.seconds(figures.secondsLeft()) + " left");
    boolean isReaction = entry.is(DefinitionCategory.REACTION);
    return new ReadingView(
        figures.rowsRead(), total, text, isReaction ? actionsOf(entry) : List.of());
  }

  private static List<PageAction> actionsOf(EntryView reaction) {
    String url = reaction.url() + "/backfill/";
    String question =
        "Reaction %s gets no more of these rows. If the backfill is an automatic one, the reaction is marked as having missed changes.";
    return List.of(
        PageAction.button("Pause backfill", url + "pause"),
        PageAction.button("Resume backfill", url + "resume"),
        PageAction.confirmed("Cancel backfill", url + "cancel", question.formatted(reaction.id())));
  }
}
