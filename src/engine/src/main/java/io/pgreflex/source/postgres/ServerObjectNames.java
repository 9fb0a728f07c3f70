package io.pgreflex.source.postgres;

import io.pgreflex.event.Hash;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.ReplicationSlot;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.HexFormat;
import java.util.Locale;

/**
 * What a source's objects are called in the server.
 *
 * @param publication publishes every operation, for the tables that have a replica identity
 * @param inserts publishes only inserts and truncates, which need none
 * @param keeper the event trigger, and the schema of the {@link PublicationSync}
 * @param dropTrigger its second event trigger
 */
record ServerObjectNames(
    String source,
    String slot,
    String publication,
    String inserts,
    String keeper,
    String dropTrigger) {
  private static final int MAX_BYTES = 63;
  private static final String PREFIX = "pgreflex_";

  /** Slots belong to the whole cluster, so the default name holds the database's. */
  static ServerObjectNames of(PostgresSourceSettings settings, String id) {
    String database = settings.connection().endpoint().database();
    return new ServerObjectNames(
        id,
        requireNonNullElse(settings.slotName(), generate(database + "_", id, "")),
        requireNonNullElse(settings.publicationName(), generate("", id, "")),
        generate("", id, "_inserts"),
        generate("", id, "_keeper"),
        generate("", id, "_on_drop"));
  }

  boolean hasDefaultSlot() {
    return slot.startsWith(PREFIX);
  }

  static void checkSlot(String name) {
    if (!ReplicationSlot.isValidName(name)) {
      throw new BadSetting(
          "A slot's name is 1 to 63 lower-case letters, digits and underscores.", "slotName");
    }
  }

  static void checkPublication(String name) {
    if (name.isEmpty() || name.contains("\0") || name.getBytes(UTF_8).length > MAX_BYTES) {
      throw new BadSetting("A publication's name is 1 to 63 bytes.", "publicationName");
    }
  }

  /** A hash keeps names apart that folding, cutting or joining could make equal. */
  private static String generate(String before, String id, String suffix) {
    String plain = PREFIX + before + id;
    if (ReplicationSlot.isValidName(plain + suffix) && !id.contains("_")) {
      return plain + suffix;
    }
    String folded = plain.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
    String end = "_" + HexFormat.of().toHexDigits((int) Hash.of(before + "\0" + id)) + suffix;
    return folded.substring(0, Math.min(folded.length(), MAX_BYTES - end.length())) + end;
  }
}
