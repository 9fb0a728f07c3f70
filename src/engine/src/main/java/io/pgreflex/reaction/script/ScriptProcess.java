package io.pgreflex.reaction.script;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.value.ExactJson;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A process that runs runner.js and the script. It must be discarded after a failure.
 *
 * <p>Events go over a {@link ScriptSocket}, which the script's own output cannot reach: one line of
 * JSON each, and an empty line to end the batch. The child answers with one line, once the script
 * has loaded and after each batch. Before each call it writes the number of calls begun to a file.
 * That costs no wake-up here, and still shows which call hung or crashed.
 */
final class ScriptProcess implements AutoCloseable {
  static final String END = "\n";

  /** Ends a batch, and asks for the return value of its last call. */
  static final String END_WITH_RESULT = "?\n";

  private static final Logger LOG = Logger.getLogger(ScriptProcess.class);
  // The first import of a package may download it.
  private static final Duration LOAD_TIMEOUT = Duration.ofMinutes(2);
  private static final long POLL_MS = 20;
  private static final long EXIT_MS = 1000;

  /**
   * @param index the event of the batch that failed, or -1 if none had begun
   * @param trace the reason, with the script's stack if there is one
   * @param outage whether the script said that its target is down
   */
  record Failure(int index, String reason, String trace, boolean outage) {}

  private final Process process;
  private final ScriptSocket scriptSocket;
  private final FileChannel progress;
  private final ByteBuffer count = ByteBuffer.allocate(Double.BYTES).order(ByteOrder.nativeOrder());
  private @Nullable Object result;

  private ScriptProcess(Process process, ScriptSocket scriptSocket, FileChannel progress) {
    this.process = process;
    this.scriptSocket = scriptSocket;
    this.progress = progress;
  }

  /** Throws an outage if the script does not load. */
  static ScriptProcess start(ScriptCommand command) {
    try {
      // Only this user can enter the folder, and it is gone once both sides have opened its files.
      Path folder = Files.createTempDirectory("pgreflex");
      Path socket = folder.resolve("socket");
      Path progress = folder.resolve("progress");
      try {
        return spawn(command, socket, Files.createFile(progress)).loaded(command);
      } finally {
        for (Path each : List.of(socket, progress, folder)) {
          Files.deleteIfExists(each);
        }
      }
    } catch (IOException e) {
      throw Fault.outage(
          "Script " + command + " cannot be started: " + e + ".",
          "It needs " + command.arguments().get(0) + " to run, and a writable temporary folder.");
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  @Nullable Object result() {
    return result;
  }

  /** Sends a batch, and waits until all of it is done or one call has failed. */
  @Nullable Failure run(ByteBuffer batch, Duration timeout) {
    long before = begun();
    long seen = before;
    long since = System.nanoTime();
    try {
      while (process.isAlive()) {
        String line = scriptSocket.poll(batch, POLL_MS);
        long now = begun();
        if (line != null) {
          Map<?, ?> answer = (Map<?, ?>) requireNonNull(ExactJson.parse(line));
          result = answer.get("result");
          return failure(index(now, before), answer);
        } else if (now != seen) {
          seen = now;
          since = System.nanoTime();
        } else if (System.nanoTime() - since > timeout.toNanos()) {
          String reason = "The script did not return within " + timeout.toMillis() + " ms.";
          return new Failure(index(seen, before), reason, reason, false);
        }
      }
    } catch (IOException e) {
      LOG.debug("A script's process hung up", e);
    }
    String reason = "The script's process " + ending() + ".";
    return new Failure(index(begun(), before), reason, reason, false);
  }

  @Override
  public void close() {
    // Killed through its handle, since Process.destroy would drop output that is still unread.
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    try (scriptSocket;
        progress) {
      process.waitFor(EXIT_MS, TimeUnit.MILLISECONDS);
    } catch (IOException e) {
      LOG.debug("A script's socket did not close", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static ScriptProcess spawn(ScriptCommand command, Path socket, Path progress)
      throws IOException {
    FileChannel counter = FileChannel.open(progress, StandardOpenOption.READ);
    ScriptSocket scriptSocket = new ScriptSocket();
    try {
      scriptSocket.listen(socket);
      return new ScriptProcess(command.start(socket, progress), scriptSocket, counter);
    } catch (IOException e) {
      try (scriptSocket;
          counter) {
        throw e;
      }
    }
  }

  private ScriptProcess loaded(ScriptCommand command) {
    try {
      Failure failure = run(ByteBuffer.allocate(0), LOAD_TIMEOUT);
      if (failure == null) {
        return this;
      }
      LOG.warnf("Script %s did not load: %s", command, failure.trace);
      throw Fault.outage(
          "Script " + command + " did not load (" + failure.reason + ").",
          "Its events wait until the file is fixed.");
    } catch (Fault e) {
      close();
      throw e;
    }
  }

  private long begun() {
    try {
      return progress.read(count.clear(), 0) < Double.BYTES ? 0 : (long) count.getDouble(0);
    } catch (IOException e) {
      throw Fault.outage("A script's progress cannot be read: " + e + ".");
    }
  }

  private String ending() {
    try {
      return process.waitFor(EXIT_MS, TimeUnit.MILLISECONDS)
          ? "ended with exit code " + process.exitValue()
          : "stopped answering";
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  private static int index(long begun, long before) {
    return (int) (begun - before - 1);
  }

  private static @Nullable Failure failure(int index, Map<?, ?> answer) {
    if (!answer.containsKey("reason")) {
      return null;
    }
    String reason = String.valueOf(answer.get("reason"));
    String trace = String.valueOf(answer.get("trace"));
    return new Failure(index, reason, trace, Boolean.TRUE.equals(answer.get("outage")));
  }
}
