package io.pgreflex.query;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keeps what a query emits, with each row as its values between bars. */
final class ResultRecorder implements ResultListener {
  record Change(Operation operation, UUID identity, String before, String after) {
    @Override
    public String toString() {
      return switch (operation) {
        case INSERT -> "+" + after;
        case DELETE -> "-" + before;
        default -> before + " > " + after;
      };
    }
  }

  final List<Change> changes = new ArrayList<>();
  final List<String> failures = new ArrayList<>();

  @Override
  public void change(Operation operation, UUID identity, Tuple before, Tuple after) {
    changes.add(new Change(operation, identity, text(before), text(after)));
  }

  @Override
  public void failure(UUID identity, String reason, Event cause) {
    failures.add(reason + " " + cause.after().text(0));
  }

  /** The failures, and then the changes. */
  List<String> lines() {
    return Stream.concat(failures.stream(), changes.stream().map(Change::toString)).toList();
  }

  static String text(Tuple row) {
    return row == null
        ? null
        : IntStream.range(0, row.size())
            .mapToObj(i -> row.isSent(i) ? requireNonNullElse(row.text(i), "NULL") : "?")
            .collect(joining("|"));
  }
}
