package io.pgreflex.value;

/**
 * What is known of the collation under which PostgreSQL compares a text.
 *
 * @param byCodePoint whether it has the order of Unicode's code points
 * @param deterministic whether only the same characters are equal
 * @param lowerCase that of the database's default collation, which citext uses under any other too
 */
public record Collation(
    String name, boolean byCodePoint, boolean deterministic, LowerCase lowerCase) {
  public static final Collation C = new Collation("C", true, true, LowerCase.ASCII);

  /** How {@code lower()} works. */
  public enum LowerCase {
    ASCII,
    /** Unicode's simple mapping, of one character at a time. */
    SIMPLE,
    /** Unicode's full mapping, in which the neighbours of a character count. */
    FULL,
    /** By the rules of one language, such as Turkish. */
    LOCAL
  }
}
