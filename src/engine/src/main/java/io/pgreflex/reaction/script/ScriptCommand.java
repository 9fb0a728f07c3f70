package io.pgreflex.reaction.script;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The program, arguments and environment with which a script's process is started. */
record ScriptCommand(
    String reaction, Path script, List<String> arguments, Map<String, String> variables) {
  private static final Pattern TYPESCRIPT = Pattern.compile("\\.([cm]?ts|tsx)$");
  // The variables that a runtime needs to find its caches, locale and trusted certificates.
  private static final Pattern INHERITED =
      Pattern.compile(
          "PATH|HOME|TMPDIR|TZ|LANG|LC_ALL|NODE_ENV|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|SSL_CERT_DIR|DENO_CERT|DENO_DIR");

  /** Throws an outage if nothing on the script's PATH can run it. */
  static ScriptCommand of(String reaction, ScriptSettings settings) {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.keySet().removeIf(name -> !INHERITED.matcher(name).matches());
    variables.put("NO_COLOR", "1");
    variables.putAll(settings.env());
    Path script = settings.script().toAbsolutePath();
    boolean typescript = TYPESCRIPT.matcher(script.toString()).find();
    ScriptRuntime chosen = settings.runtime();
    var runtimes = chosen == null ? List.of(ScriptRuntime.values()) : List.of(chosen);
    for (ScriptRuntime runtime : runtimes) {
      var arguments = runtime.command(variables.getOrDefault("PATH", ""), typescript);
      if (arguments.isPresent()) {
        return new ScriptCommand(reaction, script, arguments.get(), variables);
      }
    }
    throw Fault.outage(
        "Nothing on the PATH can run %s (looked for %s)."
            .formatted(
                script, runtimes.stream().map(ScriptRuntime::program).collect(joining(", "))),
        typescript
            ? "TypeScript needs Bun, Deno, or Node 22.6 or later."
            : "JavaScript needs Bun, Deno, or Node 20 or later.");
  }

  /** Starts the runner, with its output going to the log. */
  Process start(Path socket, Path progress) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(arguments);
    builder.directory(requireNonNull(script.getParent()).toFile());
    Map<String, String> environment = builder.environment();
    environment.clear();
    environment.putAll(variables);
    environment.put("PGREFLEX_SOCKET", socket.toString());
    environment.put("PGREFLEX_PROGRESS", progress.toString());
    environment.put("PGREFLEX_SCRIPT", script.toUri().toString());
    Process process = builder.start();
    ScriptOutput.follow(process, reaction);
    try (InputStream runner = requireNonNull(ScriptCommand.class.getResourceAsStream("runner.js"));
        OutputStream input = process.getOutputStream()) {
      runner.transferTo(input);
    }
    return process;
  }

  @Override
  public String toString() {
    return script.toString();
  }
}
