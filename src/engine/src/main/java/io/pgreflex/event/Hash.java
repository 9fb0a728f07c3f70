package io.pgreflex.event;

import static java.nio.charset.StandardCharsets.UTF_8;

/** FNV-1a in 64 bits. Checkpoints and dead letters store these hashes, so it must never change. */
public final class Hash {
  private static final long OFFSET_BASIS = 0xcbf29ce484222325L;
  private static final long PRIME = 0x100000001b3L;

  private Hash() {}

  public static long of(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return of(OFFSET_BASIS, utf8, 0, utf8.length);
  }

  /** Continues {@code seed} over a name, with no allocation. */
  static long of(long seed, String name) {
    long hash = seed ^ OFFSET_BASIS;
    for (int i = 0; i < name.length(); i++) {
      hash = (hash ^ name.charAt(i)) * PRIME;
    }
    return hash;
  }

  /** Continues {@code seed} over the bytes in [from, to). */
  public static long of(long seed, byte[] bytes, int from, int to) {
    long hash = seed;
    for (int i = from; i < to; i++) {
      hash = (hash ^ (bytes[i] & 0xFF)) * PRIME;
    }
    return hash;
  }

  public static String hex(String text) {
    return Long.toHexString(of(text));
  }
}
