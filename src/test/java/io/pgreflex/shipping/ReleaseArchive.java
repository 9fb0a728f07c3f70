package io.pgreflex.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.cli.BuildInfo;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The release archive that this build has made. */
final class ReleaseArchive {
  private static final String NAME = "pgreflex-" + BuildInfo.version();

  private ReleaseArchive() {}

  /** Returns the folder of the launcher, which has a space in its path. */
  static Path unpackIn(Path folder) {
    Path archive = Path.of("target", NAME + ".tar.gz").toAbsolutePath();
    assertThat(archive).as("the archive, which -Dquick leaves out").exists();
    Path place = Unchecked.get(() -> Files.createDirectory(folder.resolve("opt here")));
    var tar = HostProcess.start(place, Map.of(), "tar", "xzf", archive.toString()).outcome();
    assertThat(tar.exitCode()).as(tar.output()).isZero();
    return place.resolve(NAME);
  }
}
