package io.pgreflex.postgres.dsn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the files that a connection names. Each login reads them again, so they can be rotated. */
public final class ConnectionFiles {
  private ConnectionFiles() {}

  /** {@code what} names the file's role in the error. */
  public static byte[] bytes(Path file, String what) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw unreadable(file, what);
    }
  }

  static String text(Path file, String what) {
    return new String(bytes(file, what), UTF_8);
  }

  public static Fault unreadable(Path file, String what) {
    return Fault.setup(
        "The " + what + " " + file + " cannot be read.",
        "Correct its path, its permissions or its content.");
  }
}
