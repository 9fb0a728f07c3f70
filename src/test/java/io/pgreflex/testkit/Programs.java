package io.pgreflex.testkit;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds the further programs that some tests need. */
public final class Programs {
  private Programs() {}

  /** Skips the test where the program is missing, or fails it when CI=true. */
  public static Path require(String name) {
    return Stream.of((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator))
        .map(directory -> Path.of(directory, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(
            () -> {
              String reason = name + " is not installed";
              return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
            });
  }
}
