package io.pgreflex.web.console;

import io.pgreflex.host.defined.Category;
import io.pgreflex.host.monitor.Reading;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A headline number. */
record Figure(String label, String value, String note, Tone tone) {
  private Figure(String label, String value, String note) {
    this(label, value, note, Tone.IDLE);
  }

  static List<Figure> of(Board board) {
    List<Node> sources = board.all(Category.SOURCE);
    Node slowest = Collections.max(board.nodes(), Comparator.comparingDouble(Node::lag));
    long backlog = board.nodes().stream().mapToLong(Node::backlog).sum();
    List<Figure> figures = new ArrayList<>();
    figures.add(rate("Captured", sources, "from all sources"));
    figures.add(rate("Delivered", board.all(Category.REACTION), "by all reactions"));
    figures.add(
        lag("Worst lag", slowest, slowest.lag() >= 1 ? "at " + slowest.id() : "keeping up"));
    figures.add(
        new Figure("Backlog", Words.count(backlog), "events in the store", warn(backlog > 0)));
    figures.add(letters(board.letters()));
    sources.stream()
        .flatMap(source -> Stream.ofNullable(source.reading().wal()))
        .max(Comparator.comparingLong(Reading.Wal::retainedBytes))
        .ifPresent(wal -> figures.add(retained(wal)));
    return figures;
  }

  static List<Figure> of(Node node) {
    Reading reading = node.reading();
    Reading.Traffic traffic = reading.traffic();
    List<Figure> figures = new ArrayList<>();
    String total = Words.count(traffic.events(), "event") + " since start";
    figures.add(rate("Throughput", List.of(node), total));
    if (reading.lagSeconds() != null) {
      figures.add(lag("Lag", node, "oldest change not done"));
    }
    figures.add(new Figure("Latency", Words.seconds(traffic.latencySeconds()), "from the commit"));
    Reading.Backlog backlog = reading.backlog();
    if (backlog != null) {
      String size = Words.bytes(backlog.bytes()) + " of " + Words.bytes(backlog.limitBytes());
      figures.add(
          new Figure("Backlog", Words.count(backlog.events()), size, warn(backlog.events() > 0)));
    }
    if (!node.is(Category.QUERY) && !reading.standby()) {
      figures.add(new Figure("Retries", Words.count(traffic.retries()), "since start"));
    }
    if (reading.deadLetters() != null) {
      figures.add(letters(node.letters()));
    }
    if (reading.wal() != null) {
      figures.add(retained(reading.wal()));
      figures.add(timeLeft(reading.wal()));
    }
    return figures;
  }

  /** A standby's zero would read as a stall. */
  private static Figure rate(String label, List<Node> nodes, String note) {
    return !nodes.isEmpty() && nodes.stream().allMatch(node -> node.reading().standby())
        ? new Figure(label, "–", "on the active host")
        : new Figure(label, Words.rate(nodes.stream().mapToDouble(Node::rate).sum()), note);
  }

  private static Figure lag(String label, Node node, String note) {
    return new Figure(label, Words.seconds(node.lag()), note, warn(node.lag() >= 10));
  }

  private static Figure letters(long count) {
    String note = count == 0 ? "none parked" : "to replay or discard";
    return new Figure("Dead letters", Words.count(count), note, warn(count > 0));
  }

  private static Figure retained(Reading.Wal wal) {
    String limit =
        wal.limitBytes() == null ? "with no limit" : "of " + Words.bytes(wal.limitBytes());
    return new Figure("Retained WAL", Words.bytes(wal.retainedBytes()), limit, warn(wal.isTight()));
  }

  private static Figure timeLeft(Reading.Wal wal) {
    String note = "if nothing is confirmed";
    if (wal.secondsLeft() == null) {
      note = wal.limitBytes() == null ? "the disk is the only limit" : "nothing is being written";
    }
    return new Figure(
        "Until the WAL limit", Words.seconds(wal.secondsLeft()), note, warn(wal.isTight()));
  }

  private static Tone warn(boolean worrying) {
    return worrying ? Tone.WARN : Tone.IDLE;
  }
}
