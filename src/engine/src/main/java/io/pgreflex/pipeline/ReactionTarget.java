package io.pgreflex.pipeline;

import io.pgreflex.event.Hash;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The target of a reaction, in a form that can be stored.
 *
 * @param server the address of a database or other server, with no secret. One server can have
 *     several
 * @param subject a hash of the tables, procedures, keys or paths there
 */
public record ReactionTarget(String server, String subject) {
  /** The target of a reaction that writes to nothing lasting. */
  public static final ReactionTarget NOWHERE = new ReactionTarget("nowhere", "0");

  /** Stands for a target that was not recorded. */
  public static final ReactionTarget UNKNOWN = new ReactionTarget("", "");

  private static final String METHOD = "@OnChange";

  public static ReactionTarget of(String server, @Nullable Object... subject) {
    return new ReactionTarget(server, Hash.hex(Arrays.toString(subject)));
  }

  /** An annotated method is known by what it follows, since its name may change. */
  public static ReactionTarget ofMethod(@Nullable Object... followed) {
    return of(METHOD, followed);
  }

  public boolean isMethod() {
    return server.equals(METHOD);
  }

  /** The part of a URL that may count as a target: all but its credentials and its query. */
  public static String withoutSecrets(String url) {
    return url.replaceFirst("//[^/]*@", "//").replaceFirst("\\?.*", "");
  }

  /** Reads what {@link #toString} wrote. */
  public static ReactionTarget parse(String text) {
    String[] parts = text.split(" ", 2);
    return parts.length == 2 ? new ReactionTarget(parts[1], parts[0]) : UNKNOWN;
  }

  public boolean isSameAs(ReactionTarget other) {
    return !equals(UNKNOWN) && !equals(NOWHERE) && equals(other);
  }

  public boolean differsFrom(ReactionTarget other) {
    return !equals(UNKNOWN) && !other.equals(UNKNOWN) && !equals(other);
  }

  @Override
  public String toString() {
    return equals(UNKNOWN) ? "" : subject + " " + server;
  }
}
