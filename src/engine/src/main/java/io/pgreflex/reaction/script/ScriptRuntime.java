package io.pgreflex.reaction.script;

import io.pgreflex.fault.Fault;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The programs that can run a script, in order of preference. */
public enum ScriptRuntime {
  BUN,
  DENO,
  NODE;

  private static final String STRIP_TYPES = "--experimental-strip-types";

  /** The command that runs a program from standard input, if this runtime is installed and can. */
  Optional<List<String>> command(String path, boolean typescript) {
    return Stream.of(path.split(File.pathSeparator, -1))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder, program()).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .map(Path::toString)
        .filter(file -> this != NODE || !typescript || stripsTypes(file))
        .findFirst()
        .map(file -> arguments(file, typescript));
  }

  String program() {
    return name().toLowerCase(Locale.ROOT);
  }

  private List<String> arguments(String file, boolean typescript) {
    return switch (this) {
      // Bun would otherwise load the folder's .env, which is where the host's secrets often are.
      case BUN -> List.of(file, "--env-file=/dev/null", "run", "-");
      case DENO -> List.of(file, "run", "--allow-all", "--quiet", "-");
      case NODE ->
          typescript
              ? List.of(file, STRIP_TYPES, "--disable-warning=ExperimentalWarning", "-")
              : List.of(file, "-");
    };
  }

  private static boolean stripsTypes(String node) {
    ProcessBuilder probe = new ProcessBuilder(node, STRIP_TYPES, "--version");
    try {
      return probe.redirectErrorStream(true).redirectOutput(Redirect.DISCARD).start().waitFor()
          == 0;
    } catch (IOException e) {
      return false;
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }
}
