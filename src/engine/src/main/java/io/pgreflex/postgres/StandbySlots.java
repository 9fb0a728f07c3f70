package io.pgreflex.postgres;

import io.pgreflex.fault.Fault;
import java.util.List;
import java.util.Optional;

/**
 * The setting {@code synchronized_standby_slots}, of PostgreSQL 17 and later. The server sends a
 * failover slot's reader only what the standbys on those physical slots already have.
 */
public record StandbySlots(CatalogConnection server) {
  private static final String NAMED =
      """
      SELECT lower(btrim(name, ' "')) AS name
      FROM unnest(string_to_array(current_setting('synchronized_standby_slots', true), ',')) name""";
  private static final String UNUSABLE =
      """
      SELECT name, slot_name IS NULL FROM (%s) named
      LEFT JOIN pg_replication_slots ON slot_name = name AND slot_type = 'physical'
      WHERE active IS NOT TRUE AND EXISTS (
        SELECT FROM pg_replication_slots s
        WHERE slot_name = %s AND to_jsonb(s) ->> 'failover' = 'true')""";
  private static final String STANDBYS =
      "SELECT slot_name FROM pg_replication_slots WHERE slot_type = 'physical' ORDER BY 1";
  private static final String HAS_SETTING =
      "SELECT current_setting('synchronized_standby_slots', true) IS NOT NULL";

  /** Whether no reader of a failover slot can be ahead of the standbys. */
  public boolean areNamed() {
    return !server.query(NAMED).isEmpty();
  }

  /** The physical slots that the setting could name, if it names none. */
  public List<String> unnamed() {
    return server.row(HAS_SETTING).isTrue(0) && !areNamed() ? server.texts(STANDBYS) : List.of();
  }

  /** Returns the reason, if any, that the server would send this slot's reader nothing. */
  public Optional<Fault> obstacle(String logicalSlot) {
    return server.query(UNUSABLE.formatted(NAMED, Sql.literal(logicalSlot))).stream()
        .findFirst()
        .map(row -> row.text(0) + (row.isTrue(1) ? " does not exist." : " is inactive."))
        .map(state -> holdingBack("the slot " + state));
  }

  static Fault holdingBack(String cause) {
    return Fault.outage(
        "The server holds changes back for a standby in synchronized_standby_slots: " + cause,
        "Start that standby, or take its slot out of the setting and run: SELECT pg_reload_conf();");
  }
}
