package io.pgreflex.value;

/**
 * The collation under which PostgreSQL compares a text, as far as it matters here.
 *
 * @param byCodePoint whether it sorts by Unicode code point
 * @param deterministic whether only identical texts are equal
 * @param lowerCase the rule of the database's default collation, which citext always uses
 */
public record Collation(
    String name, boolean byCodePoint, boolean deterministic, LowerCase lowerCase) {
  public static final Collation C = new Collation("C", true, true, LowerCase.ASCII);

  /** How {@code lower()} works. */
  public enum LowerCase {
    ASCII,
    /** Unicode's simple mapping, of one character at a time. */
    SIMPLE,
    /** Unicode's full mapping, which also depends on the neighbouring characters. */
    FULL,
    /** By the rules of one language, such as Turkish. */
    LOCAL
  }
}
