package io.pgreflex.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zonky.test.db.postgres.embedded.PgBinaryResolver;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorOutputStream;

/** The clock of one server, which libfaketime sets apart from this machine's while it runs. */
public final class FakeClock {
  // The program faketime shows where its library is, and the file counts only without FAKETIME.
  private static final String LAUNCHER =
      """
      #!/bin/sh
      library=$('%s' -f +0 printenv LD_PRELOAD)
      LD_PRELOAD=$library FAKETIME_TIMESTAMP_FILE='%s' FAKETIME_NO_CACHE=1 DONT_FAKE_MONOTONIC=1 \\
        NO_FAKE_STAT=1 exec '%s' "$@"
      """;

  private final Path faketime = Programs.require("faketime");
  private final Path folder =
      Unchecked.get(() -> Files.createTempDirectory(Path.of("target").toAbsolutePath(), "clock"));

  public FakeClock(Duration ahead) {
    set(ahead);
  }

  public void set(Duration ahead) {
    Unchecked.run(
        () -> {
          Path next =
              Files.writeString(folder.resolve("next"), "%+d\n".formatted(ahead.toSeconds()));
          Files.move(next, folder.resolve("offset"), StandardCopyOption.ATOMIC_MOVE);
        });
  }

  /**
   * An archive of scripts that stand in for PostgreSQL's programs, and run them with this clock.
   */
  PgBinaryResolver wrap(Path bin) {
    return (system, hardware) -> {
      ByteArrayOutputStream archive = new ByteArrayOutputStream();
      try (var tar = new TarArchiveOutputStream(new XZCompressorOutputStream(archive, 0))) {
        for (String name : List.of("initdb", "pg_ctl", "postgres")) {
          byte[] script =
              LAUNCHER
                  .formatted(faketime, folder.resolve("offset"), bin.resolve(name))
                  .getBytes(UTF_8);
          TarArchiveEntry entry = new TarArchiveEntry("bin/" + name);
          entry.setSize(script.length);
          tar.putArchiveEntry(entry);
          tar.write(script);
          tar.closeArchiveEntry();
        }
      }
      return new ByteArrayInputStream(archive.toByteArray());
    };
  }
}
