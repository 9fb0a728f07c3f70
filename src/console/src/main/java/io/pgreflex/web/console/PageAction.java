package io.pgreflex.web.console;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A link, or a button that posts.
 *
 * @param question the confirmation to ask for, since something would be lost; or empty
 */
record PageAction(String label, String url, boolean post, String question) {
  static PageAction link(String label, String url) {
    return new PageAction(label, url, false, "");
  }

  static PageAction button(String label, String url) {
    return new PageAction(label, url, true, "");
  }

  static PageAction confirmed(String label, String url, String question) {
    return new PageAction(label, url, true, question);
  }

  /** The links of a list that is read in pages, each of which begins after some row. */
  static List<PageAction> pager(String first, boolean isFirst, @Nullable Object nextAfter) {
    List<PageAction> links = new ArrayList<>();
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
