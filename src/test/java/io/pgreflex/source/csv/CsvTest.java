package io.pgreflex.source.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.testkit.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvTest {
  @TempDir private Path folder;
  private Bookmark saved;

  @Test
  void rowsArriveAsObjectsWithEmptyTextAndNullApart() {
    List<Event> messages = read("\ufeffid ,name\r\n\r\n1,\"\"\n2,\r\n3,\"a\nb\"\n\n", 2, false, 9);
    assertThat(bodies(messages))
        .containsExactly(
            "[{'id':'1','name':''},{'id':'2','name':null}]", "[{'id':'3','name':'a\\nb'}]");
    assertThat(messages.get(1).after().text(MessageEvents.HEADERS))
        .contains("\"csv.firstLine\":5", "\"csv.rows\":1", "\"csv.last\":true");
  }

  @Test
  void anInterruptedLoadGoesOnWithTheSameMessagesEvenIfTheBatchSizeChanges() {
    String file = "n\n1\n2\n3\n4\n5\n";
    read(file, 2, false, 1);
    Bookmark afterFirst = saved;
    List<Event> rest = read(file, 2, false, 9);
    saved = afterFirst;
    assertThat(read(file, 3, false, 9)).isEqualTo(rest);
    assertThat(bodies(rest)).containsExactly("[{'n':'3'},{'n':'4'}]", "[{'n':'5'}]");
  }

  @Test
  void aFileIsLoadedOnceUnlessItChangesOrAResyncAsks() {
    Event first = read("n\n1\n", null, false, 9).get(0);
    assertThat(read("n\n1\n", null, false, 9)).isEmpty();
    Event again = read("n\n1\n", null, true, 9).get(0);
    Event other = read("n\n2\n", null, false, 9).get(0);
    assertThat(Stream.of(first, again, other).map(Event::position))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void aFileThatChangedInTheMiddleOfItsLoadWaitsForTheOperator() {
    read("n\n1\n2\n", 1, false, 1);
    assertThatThrownBy(() -> read("n\n0\n1\n2\n", 1, false, 9)).hasMessageContaining("has changed");
    assertThat(read("n\n0\n1\n2\n", 1, true, 9)).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '`',
      textBlock =
          """
          a,b~1,2~~3     @ line 4: it has 1 fields, but there are 2 names
          a,b~1,2~3,"4~5 @ line 3: a quote is never closed
          a,b~1,2~,      @ line 3: the line has nothing but delimiters
          a, b~1, 2      @ a space after each delimiter
          a;b~1;2        @ Set delimiter to ';'
          a,a~1,2        @ line 1: a name is empty or repeated
          """)
  void aMalformedFileIsRefusedBeforeItsFirstRow(String file, String message) {
    assertThatThrownBy(() -> read(file.replace('~', '\n'), 1, false, 0))
        .isInstanceOfSatisfying(Fault.class, f -> assertThat(f.kind()).isEqualTo(Fault.Kind.SETUP))
        .hasMessageContaining(message);
  }

  private List<Event> read(String content, Integer batch, boolean resync, int limit) {
    Path file = Unchecked.get(() -> Files.writeString(folder.resolve("rows.csv"), content));
    var settings = new CsvSettings(file, null, batch, null, null, null, null, null, null);
    List<Event> messages = new ArrayList<>();
    try (Capture capture = settings.create("file").open(saved, resync)) {
      while (!capture.hasEnded() && messages.size() < limit) {
        EventBatch next = capture.read();
        messages.addAll(next.events());
        saved = new Bookmark(next.next(), capture.fingerprint());
      }
    }
    return messages;
  }

  private static Stream<String> bodies(List<Event> messages) {
    return messages.stream().map(each -> each.after().text(MessageEvents.BODY).replace('"', '\''));
  }
}
