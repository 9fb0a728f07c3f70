package io.pgreflex.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/**
 * The header that orders a record after those of other partitions: a group goes past the record
 * only when it has committed these offsets of the same topic. They were all written before the
 * record was, so no two records can wait for each other.
 */
public final class OrderingHeader {
  private static final String HEADER = "pgreflex-after";

  private OrderingHeader() {}

  /** Makes a record wait for these offsets, which are by partition. */
  public static void put(Headers headers, Map<Integer, Long> offsets) {
    String text =
        offsets.entrySet().stream().map(e -> e.getKey() + ":" + e.getValue()).collect(joining(","));
    headers.add(HEADER, text.getBytes(UTF_8));
  }

  /** The offsets that a record waits for, by partition. */
  public static Map<Integer, Long> of(Headers headers) {
    Header header = headers.lastHeader(HEADER);
    if (header == null || header.value() == null) {
      return Map.of();
    }
    return Stream.of(new String(header.value(), UTF_8).split(",", -1))
        .filter(pair -> pair.matches("\\d{1,9}:\\d{1,18}"))
        .map(pair -> pair.split(":", -1))
        .collect(
            Collectors.toMap(
                pair -> Integer.valueOf(pair[0]), pair -> Long.valueOf(pair[1]), Math::max));
  }
}
