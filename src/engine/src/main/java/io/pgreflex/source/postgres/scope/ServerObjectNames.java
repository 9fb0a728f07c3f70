package io.pgreflex.source.postgres.scope;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Hash;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.ReplicationSlot;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The names of a source's objects in the server.
 *
 * @param publication publishes every operation, for the tables that have a replica identity
 * @param insertPublication publishes only inserts and truncates, which need none
 * @param syncSchema the event trigger, and the schema of the {@code PublicationSync}
 * @param dropTrigger the second event trigger, for sql_drop
 */
public record ServerObjectNames(
    String source,
    String slot,
    String publication,
    String insertPublication,
    String syncSchema,
    String dropTrigger) {
  private static final int MAX_BYTES = 63;
  private static final String PREFIX = "pgreflex_";

  /** Slots belong to the whole cluster, so the default name holds the database's. */
  public static ServerObjectNames of(
      String id, String database, @Nullable String slot, @Nullable String publication) {
    return new ServerObjectNames(
        id,
        requireNonNullElse(slot, generate(database + "_", id, "")),
        requireNonNullElse(publication, generate("", id, "")),
        generate("", id, "_inserts"),
        generate("", id, "_keeper"),
        generate("", id, "_on_drop"));
  }

  /** The start of the comment on each publication that the source makes. */
  public String commentPrefix() {
    return "Kept by pgreflex for the source " + source + ", scope ";
  }

  public boolean owns(Publication found) {
    return found.comment().startsWith(commentPrefix());
  }

  public boolean hasDefaultSlot() {
    return slot.startsWith(PREFIX);
  }

  public static void checkSlot(String name) {
    if (!ReplicationSlot.isValidName(name)) {
      throw new BadSetting(
          "A slot's name is 1 to 63 lower-case letters, digits and underscores.", "slotName");
    }
  }

  public static void checkPublication(String name) {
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
