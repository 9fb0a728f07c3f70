package io.pgreflex.quarkus;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Notices saved files by polling, which unlike a WatchService is prompt on every system. */
final class FileVersions {
  static final Duration POLL = Duration.ofMillis(200);

  private static final Pattern NOT_THE_USERS = Pattern.compile("\\..*|node_modules|target");

  private FileVersions() {}

  /**
   * For each file, a text that changes when the file is saved.
   *
   * @param places files, and folders in which to look
   * @param names which of the folders' files count
   */
  static Map<File, String> of(Collection<Path> places, Pattern names, int depth) {
    return places.stream()
        .map(Path::toFile)
        .flatMap(place -> place.isDirectory() ? below(place, names, depth) : Stream.of(place))
        .distinct()
        .collect(
            Collectors.toMap(
                file -> file,
                file -> file.lastModified() + " " + file.length(),
                (a, b) -> a,
                HashMap::new));
  }

  // Unlike Files.walk, java.io.File does not throw when an editor removes a file meanwhile.
  private static Stream<File> below(File folder, Pattern names, int depth) {
    File[] files = depth == 0 ? null : folder.listFiles();
    return Stream.ofNullable(files)
        .flatMap(Stream::of)
        .filter(file -> !NOT_THE_USERS.matcher(file.getName()).matches())
        .flatMap(file -> file.isDirectory() ? below(file, names, depth - 1) : Stream.of(file))
        .filter(file -> names.matcher(file.getName()).matches());
  }
}
