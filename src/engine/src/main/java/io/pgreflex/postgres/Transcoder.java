package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Tuple;
import io.pgreflex.event.UnconvertedCharacter;
import io.pgreflex.fault.Fault;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Converts a database's text to UTF-8. The server would fail a whole stream or result for one
 * character that it cannot convert, so readers take the bytes as stored, and convert them here.
 *
 * <p>The server is asked once for each character, as Java's tables differ from PostgreSQL's. One
 * that it refuses becomes an {@link UnconvertedCharacter} mark.
 */
public final class Transcoder {
  /** A character without an equivalent, or bytes that are no character. */
  private static final Set<String> NOT_CONVERTIBLE = Set.of("22P05", "22021");

  private static final Map<String, Map<Integer, byte[]>> KNOWN = new ConcurrentHashMap<>();

  private static final Pattern UNUSED_IN_WINDOWS = Pattern.compile("[\\x80-\\x9f]");

  private final CatalogConnection catalog;
  private final String encoding;
  private final Map<Integer, byte[]> known;

  private Transcoder(CatalogConnection catalog, String encoding) {
    this.catalog = catalog;
    this.encoding = encoding;
    this.known = KNOWN.computeIfAbsent(encoding, any -> new ConcurrentHashMap<>());
  }

  /** A conversion queries the catalog, so that must not be the connection that streams the text. */
  public static Transcoder of(CatalogConnection catalog) {
    return new Transcoder(catalog, catalog.row("SHOW server_encoding").text(0));
  }

  public boolean isNeeded() {
    return !encoding.equals("UTF8");
  }

  /**
   * The statement, if any, to put in front of others to get their text as it is stored. They must
   * be sent with it, or else be ASCII.
   *
   * @param local whether it lasts only until the transaction ends
   */
  public String asStored(boolean local) {
    return isNeeded()
        ? "SET %s client_encoding = %s;".formatted(local ? "LOCAL" : "", Sql.literal(encoding))
        : "";
  }

  /** Makes a session return all text as it is stored. Its statements must then be ASCII. */
  public void takeAsStored(Session session) {
    if (isNeeded()) {
      session.set("client_encoding = " + Sql.literal(encoding));
    }
  }

  public Tuple convert(Tuple stored) {
    if (!isNeeded()) {
      return stored;
    }
    Tuple.Builder row = new Tuple.Builder(stored.size());
    for (int i = 0; i < stored.size(); i++) {
      if (stored.isSent(i) && !stored.isNull(i)) {
        byte[] text =
            convert(stored.bytes(), stored.offset(i), stored.offset(i) + stored.length(i));
        row.add(text, 0, text.length);
      } else {
        row.add(stored, i);
      }
    }
    return row.build();
  }

  /**
   * A literal for text that {@link #convert} gave, with the bytes that Unicode lacks as they were.
   */
  public String literal(String text) {
    if (!isNeeded()) {
      return Sql.literal(text);
    }
    String escaped = text.replace("\\", "\\\\");
    if (encoding.startsWith("WIN")) {
      escaped =
          UNUSED_IN_WINDOWS
              .matcher(escaped)
              .replaceAll(found -> "\\\\x" + Integer.toHexString(found.group().charAt(0)));
    }
    return "E"
        + Sql.literal(
            UnconvertedCharacter.replace(escaped, HexFormat.of().withPrefix("\\x")::formatHex));
  }

  /** Converts the buffer's remaining bytes. */
  public String text(ByteBuffer stored) {
    byte[] bytes = new byte[stored.remaining()];
    stored.get(bytes);
    return new String(isNeeded() ? convert(bytes, 0, bytes.length) : bytes, UTF_8);
  }

  /** Converts stored bytes that the server has encoded in hex. */
  public String textOfHex(String hex) {
    return text(ByteBuffer.wrap(HexFormat.of().parseHex(hex)));
  }

  private byte[] convert(byte[] stored, int from, int to) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(to - from + 16);
    int plain = from;
    // In every encoding that a server may have, a byte below 128 is that ASCII character.
    for (int at = from; at < to; at++) {
      if (stored[at] < 0) {
        out.write(stored, plain, at - plain);
        int limit = Math.min(to, at + width(stored[at] & 0xff));
        plain = at + 1;
        while (plain < limit && stored[plain] < 0) {
          plain++;
        }
        out.writeBytes(character(stored, at, plain));
        at = plain - 1;
      }
    }
    out.write(stored, plain, to - plain);
    return out.toByteArray();
  }

  /** How many bytes a character has that starts with this one. */
  private int width(int first) {
    if (encoding.equals("SQL_ASCII")) {
      return first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 1;
    }
    if (!encoding.startsWith("EUC_")) {
      return 1;
    }
    return first == 0x8f ? 3 : first == 0x8e && encoding.equals("EUC_TW") ? 4 : 2;
  }

  private byte[] character(byte[] stored, int from, int to) {
    int code = 0;
    for (int i = from; i < to; i++) {
      code = code << 8 | (stored[i] & 0xff);
    }
    byte[] utf8 = known.get(code);
    if (utf8 == null) {
      utf8 = ask(Arrays.copyOfRange(stored, from, to));
      known.put(code, utf8);
    }
    return utf8;
  }

  private byte[] ask(byte[] character) {
    // SQL_ASCII promises nothing, so what is valid UTF-8 is taken for that, as the server does.
    String sql =
        "SELECT encode(convert(decode('%s', 'hex'), %s, 'UTF8'), 'hex')"
            .formatted(HexFormat.of().formatHex(character), Sql.literal(encoding));
    try {
      return HexFormat.of().parseHex(catalog.row(sql).text(0));
    } catch (Fault e) {
      if (!NOT_CONVERTIBLE.contains(e.sqlState())) {
        throw e;
      }
      // Windows and the web read their code pages' unused bytes below 0xA0 as those code points.
      int first = character[0] & 0xff;
      boolean isControl = encoding.startsWith("WIN") && first < 0xa0;
      return (isControl ? Character.toString(first) : UnconvertedCharacter.mark(character))
          .getBytes(UTF_8);
    }
  }
}
