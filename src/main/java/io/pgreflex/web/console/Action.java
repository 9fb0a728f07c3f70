package io.pgreflex.web.console;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A link, or a button that posts.
 *
 * @param question what is asked first, since something would be lost; or empty
 */
record Action(String label, String url, boolean post, String question) {
  static Action link(String label, String url) {
    return new Action(label, url, false, "");
  }

  static Action button(String label, String url) {
    return new Action(label, url, true, "");
  }

  static Action risky(String label, String url, String question) {
    return new Action(label, url, true, question);
  }

  /** The links of a list that is read in pages, each of which begins after some row. */
  static List<Action> pager(String first, boolean isFirst, @Nullable Object nextAfter) {
    List<Action> links = new ArrayList<>();
    if (!isFirst) {
      links.add(link("First page", first));
    }
    if (nextAfter != null) {
      links.add(
          link("Next page", first + (first.contains("?") ? "&" : "?") + "after=" + nextAfter));
    }
    return links;
  }
}
