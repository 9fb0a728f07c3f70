package io.pgreflex.query.state;

import java.util.List;

/** Goes through the segments of all of a query's maps, one lap after another. */
final class SegmentCursor {
  private final List<StateMap<?>> maps;
  private int map;
  private int segment;

  SegmentCursor(List<StateMap<?>> maps) {
    this.maps = maps;
  }

  StateMap<?> map() {
    return maps.get(map);
  }

  /** A map that was cleared meanwhile has fewer. */
  int segment() {
    return Math.min(segment, map().segments() - 1);
  }

  /** Returns false if that has ended a lap. */
  boolean advance() {
    if (++segment < map().segments()) {
      return true;
    }
    segment = 0;
    map = (map + 1) % maps.size();
    return map > 0;
  }
}
