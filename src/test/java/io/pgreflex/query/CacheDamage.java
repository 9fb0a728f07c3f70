package io.pgreflex.query;

import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.Unchecked;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.FileUtils;

/** What a crash or a bad disk does to the caches below a folder. */
public final class CacheDamage {
  private CacheDamage() {}

  /** Puts a file where each saved query's cache would be, and returns what removes it. */
  public static Runnable block(TestDatabase state) {
    List<File> folders =
        state.rows("SELECT definition FROM pgreflex.queries").stream()
            .map(definition -> Query.restore("q", definition, null).storage().folder().toFile())
            .toList();
    folders.forEach(FileUtils::deleteQuietly);
    folders.forEach(folder -> Unchecked.run(() -> FileUtils.touch(folder)));
    return () -> folders.forEach(FileUtils::deleteQuietly);
  }

  /** Cuts one file short, or deletes it. */
  public static void cutAFile(Path folder, Random random) {
    List<Path> files = filesIn(folder);
    if (!files.isEmpty()) {
      Path file = files.get(random.nextInt(files.size()));
      Unchecked.run(
          () -> {
            byte[] bytes = Files.readAllBytes(file);
            Files.delete(file);
            if (random.nextInt(4) > 0) {
              Files.write(file, Arrays.copyOf(bytes, random.nextInt(bytes.length)));
            }
          });
    }
  }

  /** Changes bytes within each table, where only a read of its rows finds them. */
  public static void flipBytes(Path folder) {
    for (Path file :
        filesIn(folder).stream().filter(each -> each.toString().endsWith(".sst")).toList()) {
      Unchecked.run(
          () -> {
            byte[] bytes = Files.readAllBytes(file);
            for (int i = 0; i < Math.min(bytes.length / 2, 20_000); i += 2000) {
              bytes[i] ^= 1;
            }
            Files.write(file, bytes);
          });
    }
  }

  private static List<Path> filesIn(Path folder) {
    return !Files.isDirectory(folder)
        ? List.of()
        : FileUtils.listFiles(folder.toFile(), null, true).stream()
            .filter(file -> file.length() > 0 && file.getPath().contains("checkpoint"))
            .map(File::toPath)
            .sorted()
            .toList();
  }
}
