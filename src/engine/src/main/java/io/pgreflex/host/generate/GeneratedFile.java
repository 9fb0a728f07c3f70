package io.pgreflex.host.generate;

import java.util.List;
import org.apache.commons.text.StringEscapeUtils;

/** How one kind of file is written. A name from the database is only ever put in a literal. */
interface GeneratedFile {
  String render(List<DescribedTable> tables);

  /** The keys that a reaction in the config needs in order to run the file. */
  String reactionKeys();

  /** A string literal in ASCII. Java and TypeScript read these escapes alike. */
  static String literal(String text) {
    return '"' + StringEscapeUtils.escapeJava(text) + '"';
  }
}
