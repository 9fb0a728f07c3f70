package io.pgreflex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class ListingTest {
  record Slot(String name, @Nullable Long retainedBytes, List<String> tables, Instant seen) {}

  private static final List<Slot> SLOTS =
      List.of(new Slot("a\n\033[2Jb", null, List.of("x", "y"), Instant.EPOCH));

  @Test
  void aTableIsAlignedAndHoldsNoControlCharacters() {
    assertThat(print(SLOTS))
        .isEqualTo(
            """
            NAME    RETAINED BYTES  TABLES  SEEN
            a [2Jb  -               x, y    1970-01-01T00:00:00Z
            """);
    assertThat(print(List.of())).isEqualTo("None.\n");
  }

  @Test
  void jsonKeepsTheValuesAndIsAnArrayEvenWhenEmpty() {
    assertThat(print(SLOTS, "--json"))
        .containsIgnoringWhitespaces("\"a\\n\\u001B[2Jb\", \"retainedBytes\": null");
    assertThat(print(List.of(), "--json")).isEqualToIgnoringWhitespace("[]");
  }

  private static String print(List<Slot> rows, String... options) {
    StringWriter text = new StringWriter();
    CommandLine.populateCommand(new JsonOption(), options)
        .print(new PrintWriter(text), rows, "None.");
    return text.toString();
  }
}
