package io.pgreflex.event;

import java.util.HexFormat;

/**
 * One entry of a reaction's checkpoint: within {@code scope}, everything before {@code position} is
 * done. A target stores and returns marks; only the pipeline interprets their scopes.
 *
 * @param micros the commit time of the transaction at that position, or 0 if it is not known. It
 *     distinguishes that transaction from another that a restored source has at the same position
 */
public record CheckpointMark(String scope, Position position, long micros) {
  public CheckpointMark(String scope, Position position) {
    this(scope, position, 0);
  }

  /** Reads what {@link #stored} wrote. */
  public static CheckpointMark of(String scope, String stored) {
    String[] parts = stored.split("-", -1);
    long micros = parts.length > 3 ? HexFormat.fromHexDigitsToLong(parts[3]) : 0;
    return new CheckpointMark(scope, Position.of(stored), micros);
  }

  /** The position and the time as text, which sorts as the positions do. */
  public String stored() {
    return micros == 0 ? position.toString() : position + "-" + HexFormat.of().toHexDigits(micros);
  }
}
